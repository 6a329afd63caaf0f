"""Questions about databases and tables."""
