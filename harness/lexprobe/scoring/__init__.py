"""Tasks: their definitions, their data and the judging of answers."""
