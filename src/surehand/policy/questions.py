"""The few replies that need no model: questions back, and why a change was not made."""

import re

from ..core.words import is_chinese, terms
from .answers import left_out
from .catalogue import Parameter, label
from .evidence import Evidence
from .review import Objection


def put_to_the_user(evidence: Evidence, objection: Objection) -> str:
    if objection.parameter:
        return ask_for(objection.parameter, evidence.question)
    return ask_which(evidence) if objection.kind == "ambiguous" else not_done(evidence, objection.kind == "unmet")


def not_done(evidence: Evidence, sure: bool) -> str:
    """The answer when the user's condition is false, or cannot be confirmed."""
    if is_chinese(evidence.question):
        verdict = "条件不满足，所以没有执行。" if sure else "查询结果不能确认条件成立，所以还没有执行。仍要执行吗？"
    elif sure:
        verdict = "The condition is not met, so I did not do it."
    else:
        verdict = "The results do not show that the condition is met, so I have not done it. Shall I go ahead anyway?"
    return f"{verdict}\n\n{left_out(evidence, '', True)}".strip()


def ask_which(evidence: Evidence) -> str:
    question = (
        "有多个结果符合，您指的是哪一个？" if is_chinese(evidence.question) else "Several match. Which one do you mean?"
    )
    return f"{question}\n\n{left_out(evidence, '', True)}".strip()


def ask_for(parameter: Parameter, question: str) -> str:
    """Ask in the words of the parameter's description where they name it, or else of its name."""
    clause = re.split(r"[.,;:(，。]", parameter.description)[0].strip()
    name = label(parameter.name)
    if is_chinese(question):
        return f"请提供{clause if is_chinese(clause) else ' ' + name}，好吗？"
    article, _, rest = clause.partition(" ")
    fits = article.lower() in ("the", "a", "an") and len(rest) < 60 and terms(rest) & terms(name)
    return f"Could you tell me the {rest if fits else name}?"
