"""Summarizing: one code path behind `hfsum.load`, the pipeline and the CLI."""
