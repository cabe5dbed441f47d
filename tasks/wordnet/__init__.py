"""Tasks built from WordNet 3.0, which need no download."""
