"""Running methods on tasks: loading, caching, timing and provenance."""
