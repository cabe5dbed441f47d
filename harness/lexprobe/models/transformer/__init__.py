"""Models that transformers or sentence-transformers loads. These modules import torch, which is slow to load."""
