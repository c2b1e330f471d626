"""A customer warehouse that ends in a ranked list."""
