"""Figures that several methods share."""
