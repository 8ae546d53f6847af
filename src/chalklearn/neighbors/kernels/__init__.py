"""Arrays in, arrays out: the loops that run as plain Python or compiled."""
