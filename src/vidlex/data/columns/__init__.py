"""Choosing a sheet's columns. Each module takes the obvious reading, or names the candidates."""
