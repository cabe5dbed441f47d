model: google-bert/bert-base-cased
revision: cd5ef92a9fb2f889e972770a36d4ed042daf221e
description: BERT with capitals and accents kept
parameters: 108932934
