"""Search, pages and outside services."""
