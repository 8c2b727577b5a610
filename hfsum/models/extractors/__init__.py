"""Trained models that score or point at sentences."""
