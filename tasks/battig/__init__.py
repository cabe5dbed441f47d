"""Battig and Montague's category norms."""
