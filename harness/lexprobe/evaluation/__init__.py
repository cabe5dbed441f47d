"""Running methods on tasks: planning, timing and provenance."""
