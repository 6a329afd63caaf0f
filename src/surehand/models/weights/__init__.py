"""From a model's name to a GGUF file on disk."""
