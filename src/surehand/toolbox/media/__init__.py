"""Tools that see, hear, speak and draw."""
