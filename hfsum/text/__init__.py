"""Documents, sentences and words."""
