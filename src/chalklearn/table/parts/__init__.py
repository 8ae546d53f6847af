"""Reading a table that is too large for memory, or is kept in many files, a part at a time."""
