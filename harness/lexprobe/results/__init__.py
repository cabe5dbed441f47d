"""Storing, migrating and exporting results."""
