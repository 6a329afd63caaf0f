"""Whether the condition that a user put on an action holds."""

import operator
import re
from typing import Literal

from ..core.words import terms
from .catalogue import Card
from .clues import Clue
from .evidence import Evidence
from .language import ADMITS, assents, condition, content
from .leads import in_focus

Verdict = Literal["none", "unchecked", "true", "false", "unclear"]
_WORST_FIRST: tuple[Verdict, ...] = ("false", "unchecked", "unclear", "true")
_MONTHS = "january february march april may june july august september october november december"
_AMOUNT = r" *[$€£¥]?(-?\d[\d,]*(?:\.\d+)?)(?![\d:/-])"
_NEGATION = r"\b(not|no|never)\b|n['’]t|[不没沒未]"
_UNMEASURABLE = re.compile(r"(?i)\b(ask|confirm|agree|say|told|tell|want|request|necessary|needed)")
_POSTFIXED = (
    (r"(\d[\d,.]*)(?: ?[^\s\d]+)? or (?:less|lower|fewer|under|below)\b", "at most"),
    (r"(\d[\d,.]*)(?: ?[^\s\d]+)? or (?:more|higher|greater|over|above)\b", "at least"),
)
_COMPARISONS = (
    (r"at least|no less than|no fewer than|至少|不少[于於]|不低[于於]", operator.ge),
    (r"at most|no more than|up to|最多|不超[过過]", operator.le),
    (
        r"(?:more|greater|higher|larger|longer|older|bigger|heavier) than|over|above|exceeds?|超[过過]|[大高多][于於]",
        operator.gt,
    ),
    (
        r"(?:less|fewer|lower|smaller|shorter|cheaper|lighter) than|under|below|[小低少][于於]|不到|不足",
        operator.lt,
    ),
)


def witnesses(evidence: Evidence) -> list[Card]:
    """Reads that have the condition's words, which no tool that has answered has."""
    clause, _ = condition(evidence.question) or ("", True)
    heard = [evidence.cards[call.name].words for call in evidence.fruitful if call.name in evidence.cards]
    unheard = content(clause).difference(terms(evidence.passed), *heard)
    return [card for card in evidence.cards.values() if card.reads and card.words & unheard]


def _measured(evidence: Evidence, clause: str) -> list[float]:
    """The numbers that a condition may be about: those that its words name, or else those of the last result."""
    numbers = [clue for message in evidence.results for clue in in_focus(evidence, message.calls[0]) if clue.quantity]
    for text in (clause, evidence.question):
        if named := [clue for clue in numbers if terms(clue.key) & content(text)]:
            return [clue.value for clue in named]
    if witnesses(evidence):
        return []
    last = evidence.results[-1]
    if isinstance(last.calls[0].result, str):
        return [float(n.replace(",", "")) for n in re.findall(r"(?<![\w.:-])-?\d[\d,]*(?:\.\d+)?(?![\w:-])", last.text)]
    return [clue.value for clue in numbers if clue.call is last.calls[0] and not _counts_matches(clue)]


def _counts_matches(clue: Clue) -> bool:
    beside = clue.call.result.values() if clue.call and isinstance(clue.call.result, dict) else ()
    return clue.key.lower() == "count" and any(isinstance(value, list) for value in beside)


def _stated(evidence: Evidence, clause: str) -> bool | None:
    """Whether the results say what the clause does: by a flag or a count of that name, a month, or a value."""
    clues = [clue for message in evidence.results for clue in in_focus(evidence, message.calls[0])]
    claim = content(clause) - terms(evidence.passed)
    flags = {
        bool(clue.value)
        for clue in clues
        if type(clue.value) in (bool, int) and not clue.identifier and clue.about & claim
    }
    if months := [i for i, name in enumerate(_MONTHS.split(), 1) if re.search(rf"\bin {name}\b", clause, re.I)]:
        flags = {int(month) in months for clue in clues for month in re.findall(r"\d{4}-(\d\d)-\d\d", str(clue.value))}
    if not flags and not re.search(r"\d|\b(than|before|after)\b", clause):
        texts = [clue.value for clue in clues if isinstance(clue.value, str)]
        last = content(clause.rpartition(" ")[2]) & claim
        flags = {not ADMITS.search(text) for text in texts if last and last <= content(text)}
        told = (c for c in clues if isinstance(c.value, str) and c.about and c.about <= claim and content(c.value))
        flags = flags or {True for clue in told if content(clue.value) <= claim - clue.about}  # `test: failed`
    return flags.pop() if len(flags) == 1 else None


def _standing(instructions: str, verb: str) -> tuple[str, bool] | None:
    """The condition of an instruction such as "Close it only if it is paid"."""
    rule = verb and re.search(rf"(?i)\b{re.escape(verb)}\b[^.;]* only (if [^.;]*)", instructions)
    return condition(rule[1]) if rule and not _UNMEASURABLE.search(rule[1]) else None


def check_condition(evidence: Evidence, verb: str = "") -> Verdict:
    """`unclear` means that it was looked up, and that the results decide it in no way that we can read."""
    verdicts = {_judge(evidence, *own)} if (own := condition(evidence.question)) else set()
    if standing := _standing(evidence.instructions, verb):
        verdicts |= {_judge(evidence, *standing)} - ({"unclear"} if _was_told_to_go_on(evidence) else set())
    return next((verdict for verdict in _WORST_FIRST if verdict in verdicts), "none")


def _was_told_to_go_on(evidence: Evidence) -> bool:
    before = evidence.messages[: -len(evidence.turn)]
    asked = before and before[-1].text.partition("\n")[0].endswith(("?", "？"))
    return bool(asked) and assents(evidence.question)


def _judge(evidence: Evidence, clause: str, must_hold: bool) -> Verdict:
    if not evidence.fruitful:
        return (
            "unclear"
            if any(message.role == "tool" for message in evidence.messages) and not evidence.results
            else "unchecked"
        )
    for pattern, words in _POSTFIXED:
        clause = re.sub(pattern, rf"{words} \1", clause, flags=re.IGNORECASE)
    for words, compare in _COMPARISONS:
        if limit := re.search(f"(?:{words}){_AMOUNT}", clause, re.IGNORECASE):
            outcomes = {compare(number, float(limit[1].replace(",", ""))) for number in _measured(evidence, clause)}
            if not outcomes:
                return "unchecked"
            if len(outcomes) == 1 and not re.search(rf"{_NEGATION}|\b(and|or)\b", clause[: limit.start()]):
                return "true" if outcomes == {must_hold} else "false"
            return "unclear"
    negated = bool(re.search(_NEGATION, clause))
    holds = _stated(evidence, clause)
    return "unclear" if holds is None else "true" if (holds != negated) == must_hold else "false"
