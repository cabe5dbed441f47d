"""Extracting word relations from models and corpora, and injecting them into encoders."""
