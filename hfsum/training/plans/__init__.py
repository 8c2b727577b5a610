"""A plan for each method that is trained."""
