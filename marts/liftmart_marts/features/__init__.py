"""What was known about each customer just before each cutoff."""
