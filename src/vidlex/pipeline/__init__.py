"""A study's file, its plans, and the running of its stages."""
