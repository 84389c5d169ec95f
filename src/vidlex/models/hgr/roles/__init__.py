"""Semantic roles: reading them, parsing them and altering them."""
