"""One module for each extractor, so that an edit to one recomputes no other's features.

Each has a function `load`, and a row in the table of `vidlex.video.extractor`.
"""
