"""Models: what can fill a mask, score a word in a slot or embed a word."""
