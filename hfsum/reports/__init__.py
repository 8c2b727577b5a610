"""The comparison of systems, for the terminal and as a page."""
