model: openai-community/gpt2
revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
description: The smallest GPT-2
parameters: 124439808
