"""The transformations. A folder is a schema, and a file is a table."""
