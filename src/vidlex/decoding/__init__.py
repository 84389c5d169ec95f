"""Searches over the start / step / select interface."""
