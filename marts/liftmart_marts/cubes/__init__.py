"""Cubes over the star schema."""
