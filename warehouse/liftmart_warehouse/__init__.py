"""Sources, loading, the SQL runner, checks and publishing."""

VERSION = "0.1.0"
"""Of liftmart. A new one rebuilds every table that a run can work out again."""
