"""Extractive methods: each scores sentences, and one selector makes the extract."""
