"""Generators for long documents, and how to make them from short ones."""
