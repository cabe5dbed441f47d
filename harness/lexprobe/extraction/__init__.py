"""Finding pairs of related words in models and corpora."""
