"""Tasks, and the metrics, intervals and tests computed from their items."""
