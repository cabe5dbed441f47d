"""Models that the transformers library loads. These modules import torch, which takes seconds."""
