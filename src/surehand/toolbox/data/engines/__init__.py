"""SQLite, Postgres and DuckDB behind one interface."""
