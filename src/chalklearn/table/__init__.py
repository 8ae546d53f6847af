"""Tables: reading files, and turning any table into arrays through a schema."""
