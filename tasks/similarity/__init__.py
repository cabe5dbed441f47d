"""Word pairs rated by people."""
