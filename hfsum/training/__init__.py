"""Training: plans of stages, one Trainer, and the objectives that it runs."""
