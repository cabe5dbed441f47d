"""Methods: how a model's abilities become an answer to each query."""
