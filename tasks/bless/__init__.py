"""BLESS's hypernyms."""
