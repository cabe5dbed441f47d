"""The tasks that come with lexprobe. Each family is a folder with a task.yaml, a card and a reader."""
