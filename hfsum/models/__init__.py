"""Models, and the processors that turn Documents into their tokens and back."""
