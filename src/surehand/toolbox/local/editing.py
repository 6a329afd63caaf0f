"""Replace a piece of a text. The rest stays as it is, with its line ends."""

import re
from dataclasses import dataclass

from ...support.errors import ToolError
from ...support.text import unix_lines
from .saving import Style

_LINE_END = r"(?>\r\n|\r|\n)"
_IN_NUMBER = re.compile(r"(?<=\d)(?=\.?\d)|(?<=\d\.)(?=\d)")
_IN_WORD = re.compile(r"(?<=[^\W\u3040-\ud7af])(?=[^\W\u3040-\ud7af])")  # Chinese and its neighbours have no spaces
_SHOWN_PLACES = 5
_SHOWN_LINES = 12  # of each side of a place
_CONTEXT = 80  # characters of a long line on each side of a change
_PIECE = 400  # characters of a long line that are compared, and shown, as one
_ALIKE = 0.4  # the share of its character pairs that a line needs to be called near
_SAME = "new is the same as the text in the file, so nothing was changed. Put the changed text in new."

Span = tuple[int, int]


@dataclass(frozen=True)
class Edit:
    text: str
    places: int
    difference: str


def replace(style: Style, old: str, new: str, replace_all: bool) -> Edit:
    text = style.text
    old = unix_lines(old)
    new = unix_lines(new)
    if not old:
        raise ToolError("old is empty. Give the text to replace. To add text, repeat a line in old and in new.")
    if old == new:
        raise ToolError(_SAME)

    found = _find(text, _LINE_END.join(map(re.escape, old.split("\n"))))
    has_no_indentation = "\n" not in new.strip()  # otherwise a loose match could indent its lines wrongly
    if not found and old.strip() and has_no_indentation:
        found = _find(text, r"\s+".join(map(re.escape, old.split())))
        new = new.strip()
    if not found:
        raise ToolError(f"The file does not have that text, so nothing was changed. {_nearest(text, old)}")

    spans = [span for span in found if not _cuts(_IN_WORD, text, span)] or found
    if len(spans) > 1 and not replace_all:
        raise ToolError(_ambiguity(text, spans))
    edit = _splice(style, spans, new)
    if edit.text == text:
        raise ToolError(_SAME)
    if replace_all and (left := len(found) - len(spans)):
        return Edit(edit.text, edit.places, f"{edit.difference}\n[{left:,} more, inside longer words, stayed.]")
    return edit


def _find(text: str, pattern: str) -> list[Span]:
    """80 is not found in 8080."""
    spans = (match.span() for match in re.finditer(pattern, text))
    return [span for span in spans if not _cuts(_IN_NUMBER, text, span)]


def _cuts(inside: re.Pattern[str], text: str, span: Span) -> bool:
    return any(inside.match(text, edge) for edge in span)


def _splice(style: Style, spans: list[Span], new: str) -> Edit:
    text = style.text
    if not new:
        spans = [_with_its_line_end(text, span) for span in spans]
    parts = []
    new_spans = []
    read = written = 0
    for start, end in spans:
        piece = style.in_place_of(text[start:end], new)
        parts += [text[read:start], piece]
        written += start - read
        new_spans.append((written, written + len(piece)))
        written += len(piece)
        read = end
    edited = "".join([*parts, text[read:]])
    return Edit(edited, len(spans), _difference(text, spans, edited, new_spans))


def _with_its_line_end(text: str, span: Span) -> Span:
    """Removing all of a line's text removes the line."""
    start, end = span
    starts_a_line = start == 0 or text[start - 1] in "\r\n"
    line_end = re.compile(_LINE_END).match(text, end)
    has_a_line_end = text[start] in "\r\n" or text[end - 1] in "\r\n"
    if starts_a_line and line_end and not has_a_line_end:
        return start, line_end.end()
    return span


def _line_number(text: str, index: int) -> int:
    return unix_lines(text[:index]).count("\n") + 1


def _lines_at(text: str, span: Span, with_rest: bool = True) -> list[str]:
    """The lines that a span touches, or of long lines the part near it."""
    start, end = span
    lead = unix_lines(text[max(0, start - _CONTEXT) : start]).rpartition("\n")[2]
    rest = unix_lines(text[end : end + _CONTEXT]).partition("\n")[0] if with_rest else ""
    shown = lead + unix_lines(text[start:end]) + rest
    return shown.removesuffix("\n").split("\n") if shown else []


def _marked(mark: str, lines: list[str]) -> list[str]:
    shown = [f"{mark} {line[:_PIECE]}" for line in lines[:_SHOWN_LINES]]
    if len(lines) > _SHOWN_LINES:
        shown.append(f"[and {len(lines) - _SHOWN_LINES:,} more lines]")
    return shown


def _difference(before: str, old_spans: list[Span], after: str, new_spans: list[Span]) -> str:
    """From the spans, since comparing two large files line by line can take minutes."""
    hunks = []
    for old, new in zip(old_spans[:_SHOWN_PLACES], new_spans, strict=False):
        old_ends_a_line = before[old[1] - 1] in "\r\n"
        new_ends_a_line = new[1] == 0 or after[new[1] - 1] in "\r\n"
        with_rest = not (old_ends_a_line and new_ends_a_line)
        removed = _marked("-", _lines_at(before, old, with_rest))
        added = _marked("+", _lines_at(after, new, with_rest))
        hunks.append("\n".join([f"Line {_line_number(before, old[0])}:", *removed, *added]))
    if len(old_spans) > _SHOWN_PLACES:
        hunks.append(f"[and {len(old_spans) - _SHOWN_PLACES:,} more places]")
    return "\n".join(dict.fromkeys(hunks))


def _ambiguity(text: str, spans: list[Span]) -> str:
    places = []
    for start, _ in spans[:_SHOWN_PLACES]:
        line = "".join(_lines_at(text, (start, start)))
        places.append(f"Line {_line_number(text, start)}: {line}")
    advice = "Put more of the line, or the line before it, in old and in new. To change them all, set replace_all."
    return "\n".join([f"That text is in {len(spans):,} places, so nothing was changed. {advice}", *places])


def _nearest(text: str, old: str) -> str:
    """The lines that stand around the best match of the longest line of `old`."""
    wanted = old.strip().casefold().split("\n")
    anchor = max(wanted, key=len)
    sample = anchor.strip()[:60]
    pairs = {sample[i : i + 2] for i in range(len(sample) - 1)}
    lines = unix_lines(text).split("\n")
    pieces = (
        (index, line[start : start + _PIECE])
        for index, line in enumerate(lines)
        for start in range(0, len(line), _PIECE - _CONTEXT)
    )

    def shared(piece: str) -> int:
        return sum(map(piece.casefold().__contains__, pairs))

    index, piece = max(pieces, key=lambda each: (shared(each[1]), -len(each[1])), default=(0, ""))
    if shared(piece) <= _ALIKE * len(pairs):
        return "Read the file, and copy old from it."
    lines[index] = piece
    first = max(0, index - wanted.index(anchor))
    shown = "\n".join(line[:_PIECE] for line in lines[first : first + min(len(wanted), _SHOWN_LINES)])
    return f"The nearest text is at line {first + 1}. If you mean it, copy old from it:\n{shown}"
