model: google-bert/bert-base-uncased
revision: 86b5e0934494bd15c9632b12f734a8a67f723594
baseline: bert-base-uncased
track: unsupervised
description: BERT after LexFit on its own reciprocal substitutes in compounds
inject:
  relations: relations.tsv
  epochs: 1
  batch_size: 128
  learning_rate: 0.0001
minor: true
