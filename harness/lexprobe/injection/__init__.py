"""Training pairs of related words into an encoder."""
