model: FacebookAI/roberta-base
revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
description: BERT's architecture, trained longer and on more text
parameters: 124697433
