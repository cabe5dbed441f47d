"""Hypernymy in the singular and in the plural."""
