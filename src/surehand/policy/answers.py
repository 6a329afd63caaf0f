"""Hold an answer against the results: no figure without a source, and no result left out."""

import datetime
import itertools
import re
from contextlib import suppress

from ..core.messages import Message
from ..core.values import as_text
from ..core.words import terms
from .catalogue import Parameter, words
from .evidence import Clue, Evidence, came_to_nothing, fold, mentions
from .language import ADMITS, content, is_chinese
from .leads import in_focus, is_ambiguous

_FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_QUANTITY = re.compile(r"(?<![A-Za-z\d.:/])(?<![A-Za-z\d]-)-?(?:\d{1,3}(?:,\d{3})+|\d{1,9})(?:\.\d+)?(?![\d:/]|-\d)")
_SHORT = 160  # characters of a value that is fit to quote


def _number(text: str) -> float:
    return float(text.replace(",", ""))


def _derived(evidence: Evidence) -> set[float]:
    """What one step of arithmetic makes of this conversation's recent quantities."""
    text = "\n".join(m.text for m in evidence.messages[-12:] if m.role in ("user", "tool"))
    numbers = [_number(n) for n in _QUANTITY.findall(text)][-24:]
    found = {float(len(m.calls[0].result)) for m in evidence.results if isinstance(m.calls[0].result, list)}
    for a, b in itertools.permutations(numbers, 2):
        found |= {a + b, a - b, a * b, a * b / 100, *((a / b, 100 * a / b) if b else ())}
    columns: dict[str, list[float]] = {}
    for clue in evidence.clues:
        if clue.call:
            columns.setdefault(clue.key, []).append(clue.value if type(clue.value) in (int, float) else 0)
    found |= {x for column in columns.values() for x in (sum(column), len(column), sum(column) / len(column))}
    with suppress(ValueError):
        days = [datetime.date.fromisoformat(day) for day in re.findall(r"\d{4}-\d\d-\d\d", text)[-6:]]
        found |= {(a - b).days for a, b in itertools.combinations(days, 2)}
    return found | {hour - 12 for hour in map(int, re.findall(r"(\d\d):\d\d", text))}


def unsourced_figure(evidence: Evidence, sentence: str) -> str | None:
    """A figure that no question or result holds, and that no simple arithmetic on theirs gives."""
    known = {_number(part) for figure in _FIGURE.findall(evidence.text) for part in (figure, *figure.split(","))}
    for found in _FIGURE.finditer(re.sub(r"(?m)^\s*\d+[.)](\s|$)", "", sentence)):
        value, digits = _number(found[0]), len(found[0].partition(".")[2])
        if value > 1 and not any(round(number, digits) == value for number in known):
            if not any(
                abs(abs(number) - value) <= (0.51 * 10**-digits if digits else 0) for number in _derived(evidence)
            ):
                return found[0]
    return None


def _facts(evidence: Evidence, message: Message) -> list[Clue]:
    """The values that a result adds to what was asked."""
    [call] = message.calls
    asked = f"{fold(evidence.question)} {fold(call.arguments)}"
    return [
        clue for clue in in_focus(evidence, call) if isinstance(clue.value, bool) or not mentions(asked, clue.value)
    ]


def _states(evidence: Evidence, answer: str, clue: Clue) -> bool:
    if isinstance(clue.value, bool):
        return True
    if type(clue.value) in (int, float):
        figures = [(_number(f), len(f.partition(".")[2])) for f in _FIGURE.findall(answer)]
        return any(round(abs(clue.value), digits) == figure for figure, digits in figures)
    new = content(str(clue.value)) - terms(evidence.question)
    numbers, said = {word for word in new if word.isdigit()}, terms(answer)
    if numbers and re.search(r"\d", answer):
        return bool({int(n) for n in numbers} & {int(n) for n in said if n.isdigit()})
    return mentions(fold(answer), clue.value) or not new or len(new & said) >= min(2, len(new))


def _quote(message: Message, clues: list[Clue]) -> str:
    [call] = message.calls
    records: dict[int, list[str]] = {}
    for clue in clues[:12]:
        text = as_text(clue.value)
        if clue.key or not any(text in earlier for earlier in records.get(clue.record, ())):
            text = text if len(text) <= 2 * _SHORT else text[: 2 * _SHORT] + "…"
            records.setdefault(clue.record, []).append(f"{' '.join(words(clue.key))}: {text}" if clue.key else text)
    label = ", ".join(as_text(value) for value in call.arguments.values())
    label = label if 0 < len(label) <= 40 else " ".join(words(call.name))
    return f"{label} → {'; '.join(', '.join(values) for values in records.values())}"


def left_out(evidence: Evidence, answer: str, every_number: bool) -> str:
    """Lines that quote what the last results say and `answer` does not. Empty if nothing is missing."""
    lines, good = [], [message for message in evidence.results if not came_to_nothing(message)]
    failed = [message for message in evidence.latest if came_to_nothing(message)]
    for message in failed if good else evidence.results[:1]:
        [call] = message.calls
        cause = call.error or (call.result.get("error") if isinstance(call.result, dict) else None)
        cause = as_text(cause or ("没有找到结果。" if is_chinese(evidence.question) else f"{call} found no results."))[
            : 2 * _SHORT
        ]
        if (
            not answer
            or not ADMITS.search(answer)
            or (every_number and len(content(cause) - terms(answer)) > 0 and call.error)
        ):
            lines.append(cause)
    computed = any(
        _number(f) not in {_number(k) for k in _FIGURE.findall(evidence.text)} for f in _FIGURE.findall(answer)
    )
    passed_on = fold([call.arguments for call in evidence.calls])
    for message in good:
        facts = [
            clue for clue in _facts(evidence, message) if not mentions(passed_on, clue.value) or not clue.identifier
        ]
        missing = [clue for clue in facts if not answer or not _states(evidence, answer, clue)]
        last = any(message is latest for latest in evidence.latest) or (bool(failed) and message is good[-1])
        flat = len(facts) <= 6
        if is_ambiguous(evidence, message.calls[0]) and last:
            missing = facts if len(missing) * 2 > len(facts) else []
        elif not (last and len(missing) == len(facts) and not computed):
            missing = [
                clue
                for clue in missing
                if flat and not computed and len(str(clue.value)) <= _SHORT and not mentions(passed_on, clue.value)
                if clue.about & content(evidence.question) - terms(passed_on)
                or (every_number and not clue.identifier and (last or not answer))
            ]
        if missing:
            lines.append(_quote(message, missing))
    return "\n".join(lines)


def not_done(evidence: Evidence, sure: bool) -> str:
    """The answer when the user's condition is false, or cannot be confirmed."""
    if is_chinese(evidence.question):
        verdict = "条件不满足，所以没有执行。" if sure else "查询结果不能确认条件成立，所以还没有执行。仍要执行吗？"
    else:
        verdict = (
            "The condition is not met, so I did not do it."
            if sure
            else "The results do not show that the condition is met, so I have not done it. Shall I go ahead anyway?"
        )
    return f"{verdict}\n\n{left_out(evidence, '', True)}".strip()


def ask_for(evidence: Evidence, parameter: Parameter) -> str:
    clause = re.split(r"[.,;:(，。]", parameter.description)[0].strip()
    if is_chinese(evidence.question):
        return f"请提供{clause if is_chinese(clause) else ' ' + ' '.join(words(parameter.name))}，好吗？"
    named = (
        re.match(r"(the|an?) ", clause, re.IGNORECASE) and len(clause) < 60 and terms(clause) & terms(parameter.name)
    )
    wanted = f"the {clause.partition(' ')[2]}" if named else "the " + " ".join(words(parameter.name))
    return f"Could you tell me {re.sub(r'(?<= )no$', 'number', re.sub(r'(?<= )id$', 'ID', wanted))}?"
