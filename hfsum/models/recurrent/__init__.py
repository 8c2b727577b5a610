"""The LSTM generators: one model, whose config says which parts it has."""

# Importing transformers imports this package's model, which must not find itself half imported.
import transformers  # noqa: F401
