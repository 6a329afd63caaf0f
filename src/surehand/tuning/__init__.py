"""Make a small model expert in a set of tools. Used through `surehand tune`."""
