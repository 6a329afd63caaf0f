"""Hold an answer against the results, and quote what it leaves out."""

import re

from ..core.messages import Call, Message
from ..core.values import EMPTY, as_text
from ..core.words import is_chinese, terms
from .catalogue import identifies, words
from .clues import Clue, is_code
from .evidence import Evidence, fold, mentions
from .figures import FIGURE, is_quoted, rounds_to
from .language import ADMITS, GIVES_UP, commands, content, proper_names
from .leads import in_focus, is_ambiguous

_FAILED = re.compile(
    r"\b(no|none|find|found|exists?|error|fail\w*|invalid|unknown)\b|[没沒未无無]|不存在", re.IGNORECASE
)
_DONE = re.compile(r"\b(?:I(?: have|['’]ve)?|ha(?:s|ve) been) (?:successfully |now |just )?(\w+ed|sent|set|put)\b")
_DONE_IN_CHINESE = re.compile("已[经經]?(成功|[为為帮幫替][您你])(?![查找])")
_SHORT = 160  # characters of a value that is fit to add to an answer
_FLAT = 6  # values in a result that is small enough to add in full
_QUOTED = 12  # values quoted of any one result


def gives_up(evidence: Evidence, sentence: str) -> bool:
    """An apology, though the last step worked or a change was made."""
    failed = any(map(evidence.in_vain, evidence.latest)) or GIVES_UP.search(evidence.found)
    sorry = GIVES_UP.search(sentence) or fold(sentence) == fold(evidence.question) or EMPTY in sentence
    return bool(sorry) and (not failed or any(map(evidence.changed, evidence.fruitful)))


def unsourced_name(evidence: Evidence, sentence: str) -> str | None:
    """A name of several words, none of which the conversation or the tools have. A translation cannot be told."""
    known = evidence.words.union(*(card.vocabulary for card in evidence.cards.values()))
    names = [] if is_chinese(evidence.text) else proper_names(re.sub(r"\*\*|\b(Dr|Mrs?|Ms|Prof)\.", "", sentence))
    spelt = ((name, terms(f"{name} {re.sub('[^A-Z]', '', name)}")) for name in names if " " in name)  # and as initials
    return next((name for name, words in spelt if not words & known), None)


def claims_a_change(evidence: Evidence, sentence: str) -> bool:
    """It says that we did what a tool does, though no change has been made."""
    if any(evidence.changed(m.calls[0]) for m in evidence.messages if m.role == "tool" and not evidence.in_vain(m)):
        return False
    wished = any(call.towards and evidence.changed(Call(call.towards)) for call in evidence.calls)
    if not (done := _DONE.search(sentence)):
        return wished and bool(_DONE_IN_CHINESE.search(sentence))
    if not done[0].startswith("I") and mentions(evidence.found, done[1]):  # a state that a result reports
        return False
    verbs = [card.verb for card in evidence.cards.values() if card.verb and card.writes and card.verb != "check"]
    asked = re.findall(r"[a-z]{4,}", evidence.question.lower()) if wished else []
    verbs += [word for word in asked if commands(evidence.question, word)]
    return any(_is_past_of(done[1], verb) for verb in verbs)


def _is_past_of(word: str, verb: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(verb[:-1])}(\w{{0,2}}ed|t)", word))


def _states(evidence: Evidence, answer: str, clue: Clue) -> bool:
    if not answer or isinstance(clue.value, bool):
        return bool(answer)
    if isinstance(clue.value, int | float):
        return any(rounds_to(clue.value, figure) for figure in FIGURE.findall(answer))
    new, said = content(str(clue.value)) - terms(evidence.question), terms(answer)
    if is_code(str(clue.value)) and not str(clue.value).isdigit():
        return mentions(fold(answer), clue.value)
    if clock := re.fullmatch(r"\d?\d:(?!00)(\d\d)", str(clue.value)):
        return clock[1] in said
    if (numbers := {word.lstrip("0") for word in new if word.isdigit()}) and re.search(r"\d", answer):
        return bool(numbers & {word.lstrip("0") for word in said})
    return mentions(fold(answer), clue.value) or len(new & said) >= min(2, len(new))


def _says_more(clue: Clue, answer: str) -> bool:
    """A short text with several figures and names, of which the answer may have taken the wrong one."""
    if clue.key or not isinstance(clue.value, str) or len(clue.value) > _SHORT:
        return False
    parts = FIGURE.findall(re.sub(r"[A-Za-z]\S*", "", clue.value)) + proper_names(f"… {clue.value}")
    return len(parts) > 1 and any(part not in answer for part in parts)


def _quote(call: Call, clues: list[Clue]) -> str:
    records: dict[int, list[str]] = {}
    for clue in clues[:_QUOTED]:
        text = as_text(clue.value)
        if clue.key or not any(text in earlier for earlier in records.get(clue.record, ())):
            text = text if len(text) <= 2 * _SHORT else text[: 2 * _SHORT] + "…"
            records.setdefault(clue.record, []).append(f"{' '.join(words(clue.key))}: {text}" if clue.key else text)
    label = ", ".join(as_text(value) for value in call.arguments.values())
    quoted = "; ".join(", ".join(values) for values in records.values())
    return f"{call.name}({label if len(label) <= 40 else '…'}) → {quoted}"


def _failure(evidence: Evidence, message: Message, answer: str, recap: bool) -> str | None:
    """Why a call came to nothing, if the answer does not admit it."""
    [call] = message.calls
    cause = call.error or (call.result.get("error") if isinstance(call.result, dict) else None)
    told = GIVES_UP.search(answer) or (ADMITS.search(answer) and (evidence.fruitful or _FAILED.search(answer)))
    if told and not (recap and call.error and content(call.error) - terms(answer)):
        return None
    empty = f"{call} 没有找到结果。" if is_chinese(evidence.question) else f"{call} found no results."
    return re.sub(r"^\w+$", lambda code: code[0].replace("_", " "), as_text(cause or empty)[: 2 * _SHORT])


def _is_link(evidence: Evidence, clue: Clue) -> bool:
    """An identifier, as opposed to a fact that looks like one, such as a seat."""
    return clue.identifier and (not clue.key or identifies(clue.key) or bool(evidence.claimed(clue)))


def _last_with_news(evidence: Evidence) -> Call:
    """A last call may only repeat what was known."""
    seen, last = set[str](), evidence.fruitful[0]
    for call in evidence.fruitful:
        values = {fold(clue.value) for clue in in_focus(evidence, call) if not mentions(evidence.said, clue.value)}
        seen, last = seen | values, call if values - seen else last
    return last


def _points_at_a_result(evidence: Evidence) -> bool:
    """Whether the question has a word of the last tool's, or of a value's name. If not, any result may be the one."""
    last = evidence.cards.get(_last_with_news(evidence).name)
    names = [clue.about for clue in evidence.clues if clue.call in evidence.fruitful and not clue.identifier]
    return bool((content(evidence.question) - terms(evidence.passed)) & set(last.words if last else ()).union(*names))


def _omitted(evidence: Evidence, call: Call, answer: str, recap: bool) -> list[Clue]:
    """All of the last result if the answer uses none of it. Otherwise the values that were asked for."""
    known = f"{fold(evidence.question)} {fold(call.arguments)}"
    facts = [clue for clue in in_focus(evidence, call) if not mentions(known, clue.value)]
    facts = [clue for clue in facts if not (clue.identifier and mentions(evidence.passed, clue.value))]
    missing = [c for c in facts if not _states(evidence, answer, c) or (recap and _says_more(c, answer))]
    last = call is _last_with_news(evidence) or any(call is message.calls[0] for message in evidence.latest)
    last |= recap and not _points_at_a_result(evidence)
    if last and is_ambiguous(evidence, call):
        return facts if len(missing) * 2 > len(facts) else []
    if not all(is_quoted(evidence, figure) for figure in FIGURE.findall(answer)):
        return []  # the answer worked something out from them
    asked = content(f"{evidence.question} {evidence.instructions}") - terms(evidence.passed)
    asked |= {key for clue in facts for key in clue.about for word in asked if len(word) > 4 and key.startswith(word)}
    last |= recap and bool(content(call.name) & content(evidence.instructions)) and not any(clue.key for clue in facts)
    used_earlier = any(
        _states(evidence, answer, clue) and clue.key and not mentions(f"{known} {evidence.passed}", clue.value)
        for earlier in evidence.fruitful
        if not any(earlier is message.calls[0] for message in evidence.latest) and earlier is not call
        for clue in in_focus(evidence, earlier)
    )
    if last and missing == facts and (recap or not used_earlier):
        return missing
    recap &= not any(clue.about & asked for clue in facts)  # the question says which value it wants
    return [
        clue
        for clue in missing
        if len(facts) <= _FLAT and len(str(clue.value)) <= _SHORT and not mentions(evidence.passed, clue.value)
        if clue.about & asked or (not _is_link(evidence, clue) and (not answer or (recap and last)))
    ]


def left_out(evidence: Evidence, answer: str, recap: bool) -> str:
    """Lines that quote what the results say and `answer` does not. With `recap`, unasked values count too."""
    failed = [m for m in evidence.latest if evidence.in_vain(m)] if evidence.fruitful else evidence.results[:1]
    lines = [_failure(evidence, message, answer, recap) for message in failed]
    lines += [_quote(call, clues) for call in evidence.fruitful if (clues := _omitted(evidence, call, answer, recap))]
    if not answer and not any(lines):  # the results only confirm what the question said
        lines = [f"{message.calls[0]} → {message.text[: 2 * _SHORT]}" for message in evidence.latest]
    return "\n".join(dict.fromkeys(filter(None, lines)))
