"""The cache of model outputs and answers."""
