"""Data sets, read into one corpus schema and audited."""
