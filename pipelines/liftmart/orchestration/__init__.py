"""The project as Dagster sees it. Nothing here computes: it only wires."""
