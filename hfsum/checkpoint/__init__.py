"""Checkpoint folders: their format, model card and upload."""
