model: FacebookAI/xlm-roberta-base
revision: e73636d4f797dec63c3081bb6ed5c7b0bb3f2089
description: Multilingual. It tends to fill the opening "a [MASK]" of such-as with punctuation, as in a list
parameters: 278885778
