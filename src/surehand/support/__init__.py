"""Plumbing that knows nothing of agents: errors, files, text, threads, HTTP, pictures and sound."""
