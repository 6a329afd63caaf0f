"""`python -m surehand`."""

from .cli import main

raise SystemExit(main())
