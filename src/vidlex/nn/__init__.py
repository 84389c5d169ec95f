"""Layers that the methods share, and their fast paths for a CPU."""
