"""What a submission is, and whether its results still stand."""
