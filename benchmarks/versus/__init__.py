"""lexprobe beside a skilled user's best way to do each job. See `python -m benchmarks.versus --help`."""
