"""Decoding, frozen extractors and the feature store."""
