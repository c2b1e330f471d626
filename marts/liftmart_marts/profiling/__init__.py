"""Univariate analysis, inside DuckDB."""
