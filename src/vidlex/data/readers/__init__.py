"""One reader for each layout of annotation files."""
