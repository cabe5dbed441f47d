"""Leaderboards, comparisons and reports, made from stored results alone."""
