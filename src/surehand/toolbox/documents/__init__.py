"""Questions on a folder of documents."""
