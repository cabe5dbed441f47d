"""What language models know about word meaning."""
