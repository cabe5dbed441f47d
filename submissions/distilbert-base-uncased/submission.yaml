model: distilbert/distilbert-base-uncased
revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
description: BERT distilled into six layers
parameters: 66985530
