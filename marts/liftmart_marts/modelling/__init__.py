"""Training, evaluating and scoring, between the warehouse and the analytics."""
