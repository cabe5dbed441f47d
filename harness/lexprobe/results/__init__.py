"""Storing and exporting results."""
