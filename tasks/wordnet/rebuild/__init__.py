"""Builds the bundled data from nltk's WordNet 3.0 and wordfreq."""
