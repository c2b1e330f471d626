"""What the commands show of their results, one module for each subject."""
