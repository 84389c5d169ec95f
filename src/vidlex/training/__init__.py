"""One training loop, and an objective for each task."""
