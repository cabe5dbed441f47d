"""Ranking results against each other."""
