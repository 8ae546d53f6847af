"""Reading a table from SQLite, PostgreSQL or MySQL, which needs the `db` extra."""
