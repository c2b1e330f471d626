"""Sources, loading, the SQL runner, checks and publishing."""
