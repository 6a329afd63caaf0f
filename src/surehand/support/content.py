"""Tell a file's type from its content."""

from pathlib import Path


def sniff(content: bytes | Path) -> tuple[str, str]:
    """The suffix and the MIME type that the first bytes show, or two empty strings."""
    import filetype  # noqa: PLC0415 (slow to import)

    try:
        found = filetype.guess(content)
    except OSError:
        found = None
    if not found:
        return "", ""
    return f".{found.extension}", found.mime
