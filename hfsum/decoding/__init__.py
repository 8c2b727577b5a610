"""One batched search for every generator, and what makes it fast."""

# Importing transformers imports hfsum's models, which must not find a module here half imported.
import transformers  # noqa: F401
