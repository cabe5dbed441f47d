model: ../../tiny-bert
layer: 1
pooling: word
prefix: ''
baseline: tiny
track: supervised
inject:
  relations: pairs.tsv
  epochs: 1
  seed: 1
  batch_size: 2
revision: 3f4e996914956a48
