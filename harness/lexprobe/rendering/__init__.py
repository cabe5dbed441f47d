"""Tables, pages and plots, in each output format."""
