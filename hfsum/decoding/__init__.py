"""One batched search for every generator, and what makes it fast."""
