"""Messages, tools, events and the model protocol. Imports nothing else from Surehand."""
