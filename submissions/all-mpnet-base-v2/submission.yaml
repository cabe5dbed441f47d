model: sentence-transformers/all-mpnet-base-v2
revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
description: MPNet as a sentence encoder, tuned on a billion pairs of sentences
parameters: 109486464
