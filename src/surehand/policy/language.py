"""What the wording of a request shows, in English and Chinese. General vocabulary only: no domain's."""

import re

from ..core.words import terms

_FILLER = terms(
    """a about after again all also am an and any anything are as at be been before but by can come could d did do
    does doing don for from get give go got had has have he her here him his how i if in into is it its just know let
    like ll look m make many may me mine more much must my need no not now of off on once one only or our out over
    please pls plz re right s say see she should show so some still t tell than that the their them then there these
    they thing this those to today up us use ve very want was we were what when where whether which who whose why will
    with would you your find check current currently return list fetch given information info details exactly"""
)
_PLEASANTRY = terms(
    """hello hi hey hiya howdy greetings good morning afternoon evening night day weekend thanks thank cheers bye
    goodbye nice great lovely lot help helpful later going well meet appreciate much everything take care"""
)
_CHINESE_PLEASANTRY = re.compile(
    "[你您]好|大家好|[早晚午]安|[早晚]上好|下午好|[谢謝]+[你您]?|多[谢謝]|再[见見]|拜拜|辛苦了|嗨|[啊呀啦了哦吗嗎]"
)
_GREETING = re.compile(
    r"\b(hello|hi|hey|hiya|howdy|greetings|morning|afternoon|evening|night|thanks?|cheers|bye|goodbye|how are)\b",
    re.I,
)
_PERSONAL = re.compile(
    r"\b(i|my|me|mine|we|our|us|you|your|it|its|that|this|(?<!is )(?<!are )there|they|their|he|she|his|her|now|today|current\w*|latest|tomorrow)\b|[我你您它这這那]|今天|现在|現在",
    re.I,
)
_WH = re.compile(
    r"(^|[,.!] *)(what|who|which|why|how|when|where|explain|define|name)\b|什[么麼]|[为為]何|[谁誰]|哪", re.I
)
_REQUEST = re.compile(
    r"\b(please|pls|plz|(can|could|would|will) you|(can|could|may) (i|we) (get|have)|i('d| would)? (want|need|like)|let's)\b|[请請帮幫]|我[要想]",
    re.I,
)
_INQUIRY = re.compile(
    r"\W*(what|who|which|why|how|when|where|is|are|was|were|do|does|did|has|have|should|show|tell|list|check|look|find|read|summari[sz]e)\b",
    re.I,
)
_CONDITION = re.compile(
    r"(?:\b(if|unless|provided|as long as|only when)\b(?! (?:you|possible|that's ok|it's ok))|如果|假如|要是|若)((?:[^,.;?!，。；]|[.,]\d)+)",
    re.I,
)
_NAME = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][a-z]+|^[A-Z][a-z]+ [A-Z]|[\"“《「]|\b\w*\d|@")
SEVERAL = re.compile(r"\b(each|every|all|both|them|those|these)\b|每|所有|全部|都", re.I)
CHOOSES = re.compile(r"\b(\w{3,}est|first|last|next|most|least|each|every|all|both)\b|最|第|每|所有", re.I)
ADMITS = re.compile(
    r"\b(not|no|none|cannot|unable|sorry|error|fail\w*|invalid|unknown|unfortunately)\b|n['’]t|[不没沒未无無]|抱歉|[错錯][误誤]",
    re.I,
)
GIVES_UP = re.compile(
    r"\b(sorry|unable|cannot|unfortunately|i don.t have|i do not have|please provide|not available)\b|(can|couldn)['’]t|could not|抱歉|[无無]法",
    re.I,
)
ASKS = re.compile(r"[?？]|\bplease (provide|give|tell|share|specify)|[请請](提供|告)", re.I)


def content(text: str) -> set[str]:
    """The terms that carry a text's subject."""
    return terms(text) - _FILLER


def is_chinese(text: str) -> bool:
    return bool(re.search("[\u4e00-\u9fff]", text))


def is_small_talk(text: str) -> bool:
    rest = _CHINESE_PLEASANTRY.sub(" ", text)
    greets = _GREETING.search(text) or rest != text
    return (
        bool(greets) and not content(rest) - _PLEASANTRY and not re.search(r"\b(do it|go ahead|please)\b", text, re.I)
    )


def is_general(text: str) -> bool:
    """A question about the world, and not about the user, the present or something said before."""
    return bool(_WH.search(text)) and not _PERSONAL.search(text)


def is_personal(text: str) -> bool:
    return bool(re.search(r"\b(i|my|mine)\b|我", text, re.I))


def asks_meaning(text: str) -> bool:
    return bool(
        re.search(r"\bwhat does .{1,40} (mean|stand for)\b|\b(meaning|definition) of\b|是什[么麼]意思", text, re.I)
    )


def names_something(text: str) -> bool:
    return bool(_NAME.search(text))


def only_inquires(text: str) -> bool:
    """Every sentence asks for information, and none for an action."""
    sentences = [s for s in re.split(r"(?<=[.?!])\s+|,? (?:and|then|so)\b", text) if s.strip()]
    return not _REQUEST.search(text) and all(_INQUIRY.match(s) for s in sentences)


def commands(text: str, verb: str) -> bool:
    """Whether `verb` stands in `text` as an order."""
    return bool(
        re.search(
            rf"(^|[.,;:!?] +|\b(please|pls|and|then|so|(can|could|would) you) +){re.escape(verb)}\b",
            text,
            re.I,
        )
    )


def forbids(text: str, verb: str) -> bool:
    return bool(re.search(rf"\b(don['’]?t|do not|no need to|without) +{re.escape(verb)}", text, re.I))


def condition(text: str) -> tuple[str, bool] | None:
    """A request's condition, and whether it must hold (False for "unless")."""
    found = _CONDITION.search(text)
    return (found[2].strip(), (found[1] or "").lower() != "unless") if found else None
