"""From scores to a list, and from the list to its effect."""
