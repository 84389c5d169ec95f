"""Tokens, the vocabulary and word frequency classes."""
