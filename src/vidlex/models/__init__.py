"""Shared layers, and one module for each method."""
