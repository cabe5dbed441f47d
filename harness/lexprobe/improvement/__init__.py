"""The parts of `improve` that lie between extraction, injection and comparison."""
