"""How conversations and calls are written for a model, and read back."""
