"""Pure functions from messages and tools to what may come next."""
