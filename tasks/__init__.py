"""The tasks that come with lexprobe, registered as any task pack would be."""
