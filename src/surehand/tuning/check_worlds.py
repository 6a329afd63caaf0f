"""`python -m surehand.tuning.check_worlds FILE...` prints the faults of written worlds."""

import sys
from pathlib import Path

from .written import read_worlds


def main() -> int:
    problems: list[str] = []
    worlds = [world for name in sys.argv[1:] for world in read_worlds(Path(name), problems.append)]
    print(*problems, f"{len(worlds)} worlds, {sum(len(world.rows) for world in worlds)} conversations", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
