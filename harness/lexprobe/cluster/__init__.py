"""Running models on Dask workers."""
