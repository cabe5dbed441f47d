# Choose among an item's own completions.
kind: choice
candidates: none
methods:
  masked-lm: [likelihood]
  causal-lm: [likelihood]
  none: [constant, overlap]
