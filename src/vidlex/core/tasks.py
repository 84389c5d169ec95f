"""The three tasks that a method can have."""

CAPTIONS, RETRIEVAL, PARAGRAPHS = "captions", "retrieval", "paragraphs"
