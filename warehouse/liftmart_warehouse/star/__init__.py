"""From sources to the star schema: `raw`, `staging` and `core`."""
