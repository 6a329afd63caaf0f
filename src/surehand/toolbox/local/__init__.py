"""Code, shell, files and databases on this computer."""
