"""Setting runs against a base, with paired tests."""
