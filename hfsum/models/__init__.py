"""Models, their configs and their processors."""

# Importing transformers imports the models here, which must not find themselves half imported.
import transformers  # noqa: F401
