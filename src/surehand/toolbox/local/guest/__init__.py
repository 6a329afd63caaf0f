"""The code that runs in the child process. It imports nothing from the rest of Surehand, which is not there."""
