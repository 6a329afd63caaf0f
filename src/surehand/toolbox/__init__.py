"""Built-in tools. Names resolve through the `surehand.tools` entry points."""
