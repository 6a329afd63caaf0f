"""Code, shell and files on this computer."""
