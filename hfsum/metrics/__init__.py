"""ROUGE, its statistics, and the greedy oracle."""
