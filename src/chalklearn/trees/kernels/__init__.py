"""Arrays in, arrays out. Each function runs as plain Python and, for large jobs, compiled."""
