# Choose among an item's own completions.
kind: choice
candidates: none
