"""Labels, and the choice of columns that may predict them."""
