model: ../../vectors/bert-averaged.bin
revision: fa91c41c896f9af05b32e3b3790e9a339f7549f71472920844707a0f14232e97
baseline: bert-base-uncased
track: unsupervised
description: BERT's layer 3 for 20,000 nouns, averaged over five short Wikipedia contexts
minor: true
