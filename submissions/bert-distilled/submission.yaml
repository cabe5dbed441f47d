model: google-bert/bert-base-uncased
revision: 86b5e0934494bd15c9632b12f734a8a67f723594
layer: 2
baseline: bert-base-uncased
track: unsupervised
description: BERT after graded distillation of its own answers joined with en_core_web_lg and all-mpnet-base-v2
minor: true
inject:
  relations: relations.tsv
  objective: graded
  epochs: 11
  train_layers: 2
  learning_rate: 0.0006
  embedding_learning_rate: 0.008
