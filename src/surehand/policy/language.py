"""What the wording of a request shows, in English and Chinese. General vocabulary only: no domain's."""

import re

from ..core.words import is_chinese, terms


def _any_of(english: str, chinese: str) -> re.Pattern[str]:
    """English words or phrases with `_` for a space, and Chinese ones, each separated by white space."""
    words = "|".join(english.split()).replace("_", " ")
    return re.compile(rf"\b(?:{words})\b|{'|'.join(chinese.split())}", re.IGNORECASE)


_FILLER = terms(
    """a about after again all also am an and any anything are as at be been before but by can come could d did do does
    doing don for from get give go got had has have he her here him his how i if in into is it its just know let like
    ll look m make many may me mine more much must my need no not now of off on once one only or our out over please
    pls plz re right s say see she should show so some still t tell than that the their them then there these they
    thing this those to today up us use ve very want was we were what when where whether which who whose why will with
    would you your find check current currently return list fetch given information info details exactly"""
)
_GREETING = _any_of(
    """hello hi hey hiya howdy greetings morning afternoon evening night thanks? cheers bye goodbye how_are""",
    "[你您]好 大家好 [早晚午]安 [早晚]上好 下午好 [谢謝]+[你您]? 多[谢謝] 再[见見] 拜拜 辛苦了 嗨",
)
_PLEASANTRY = terms("good day weekend nice great lovely lot help helpful later going well meet appreciate take care")
_ASSENT = _any_of("do_it go_ahead please again", "[请請]")
_PERSONAL = _any_of("i my mine", "我")
_DEICTIC = _any_of(
    r"""i my me mine we our us you your it its that this (?<!is_)(?<!are_)there they their he she his her now today
    current\w* latest tomorrow""",
    "[我你您它这這那] 今天 [现現]在",
)
_WH = re.compile(
    r"(^|[,.!] *)(what|who|which|why|how|when|where|explain|define|name)\b|什[么麼]|[为為]何|[谁誰]|哪", re.I
)
_MEANING = _any_of(
    r"what_does_.{1,40}_(mean|stand_for) (meaning|definition)_of what(_is|'s)_an?(_\w+){1,2}(?=_in_|[?.]|$)",
    "是什[么麼]意思 什[么麼][是叫]",
)
_WORDING = _any_of("^(please_)?(translate|rephrase|reword|proofread) how_do_(i|you)_(say|spell)", "翻[译譯]成")
_REQUEST = _any_of(
    """please pls plz (can|could|would|will)_you (can|could|may)_(i|we)_(get|have) i('d|_would)?_(want|need|like)
    let's how_about""",
    "[请請帮幫] 我[要想]",
)
_INQUIRY = re.compile(
    r"\W*(what|who|which|why|how|when|where|is|are|was|were|do (i|we|you|they)|does|did|has|have (i|we|you|they)|should"
    r"|(show|tell) (me|us)|list|check(?! (in|out))|look|find|read|summari[sz]e)\b",
    re.IGNORECASE,
)
_NO_CONDITION = re.compile(
    r"\"[^\"]*\"|“[^”]*”|\b(ask\w*( \w+){0,2}|know|see|check|wonder\w*|tell me|even|as|saying[^.]*) if\b"
    r"|\bif (you|possible|that's ok|it's (ok|not too|no trouble))",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"(?:\b(if|unless|(?:as|so) long as|only when|on condition that|in case|assuming"
    r"|(?<!you )provid(?:ed|ing)(?= (?:that|it|its|it's|the|they|their|there|he|his|she|her)\b))\b"
    r"|如果|假如|要是|只要|若)((?:[^,.;?!，。；]|[.,]\d)+)",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"^\W*((see you|hope|have a|\w+['’](s|m|re))\b|(\S+ ){1,3}(is|are|was|were|has|have|had)\b)", re.IGNORECASE
)
_ORDER_ON_IT = re.compile(
    r"(?i)(, |\bso )(?!(is|was|are|has|does|did|will|can|if|and|but|for|in|of)\b)[a-z]+ (it|them)\b"
)
_OPEN_QUESTION = re.compile(r"(?i)(what|who|which|why|how|when|where)(?!.*\b(and|then|so)\b)\b")
_TELLS = re.compile(r"(?i)(i|we)\b(?!.*\b(want|need|like|wish))|(?!bring|ring|ping|sing)\w+ing\b")
_NAME = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][a-z]+|^[A-Z][a-z]+ [A-Z]|[\"“《「]|\b\w*\d|@")
_NUMBER = _any_of(
    r"""one two three four five six seven eight nine ten eleven twelve \w+teen (twen|thir|for|fif|six|seven|eigh|nine)ty
    hundred thousand million billion half dozen""",
    "[一二两兩三四五六七八九十百千万萬]",
)
_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NO_NAMES = _FILLER | terms(
    """monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
    october november december mr mrs ms miss dr prof professor hello hi hey thanks sorry ok okay yes apart aside"""
)
_CAPITALISED = re.compile(r"(?<![\w-])[A-Z][a-zà-ÿ]+(?: [A-Z][a-zà-ÿ]+)*(?![\w-])")
_AFTER_A_SUBJECT = re.compile(r"['’]s\b| (has|had|is|was|would|will|can|wants|needs|asks|says|from)\b")
_CHINESE_INQUIRY = re.compile("什[么麼]|[谁誰哪几幾]|多[少久高大重长長远遠]|怎[么麼][样樣]|是否|有[没沒]有")
_CHINESE_ORDER = re.compile(
    "[请請](?![问問])|[帮幫把给給就]|我[要想]|然[后後]|[并並]|能不能|可以"
    "|^(取消|[删刪移]除|添加|修改|更[新改]|[发發]送|[预預][订訂约約]|[设設][置定]|[关關][闭閉]|打[开開]|退).*[，,]"
)
SEVERAL = _any_of("each every all both them those these", "每 所有 全部 都")
_SPARING = "except other_than others the_(rest|other) keep but_not apart_from", "除了 其[他余餘] 保留"
EXCLUDES = _any_of(*_SPARING)
SPARED = re.compile(  # the words for what is left out; 除了 before 还 or 也 means "besides"
    r"\b(?:except|other than|but not|apart from)\b(?! (?:if|when|while|before|after|until)\b)"
    r"(.{1,200}?)(?=[,;.!?](?:\s|$)|\b(?:then|to|from|with)\b|$)"
    r"|除了(?!.{0,200}[还還也])(.{1,200}?)(?=[以之]外|其[他余餘]|都|[，,。]|$)",
    re.IGNORECASE,
)
CHOOSES = _any_of(
    rf"\w{{3,}}est {_ORDINALS} last next most least each every all both {_SPARING[0]}", f"最 第 每 所有 {_SPARING[1]}"
)
ADMITS = _any_of(
    r"not no none cannot unable sorry error fail\w* invalid unknown unfortunately \w+n['’]t",
    "[不没沒未无無] 抱歉 [错錯][误誤]",
)
ASKS_FOR_KEY = _any_of("id ids number numbers no code codes reference key", "[编編号號][号號码碼] 代[码碼]")
GIVES_UP = _any_of(
    """sorry unable unfortunately i_(cannot|can.t|couldn.t|could_not|don.t_have|do_not_have) please_provide
    (don.t|do_not)_have_(access|real.time) not_(provided|specified|mentioned|included|available_in)
    no_(information|details) do(es)?_?n[o']t_(include|contain|specify|provide|mention)""",
    "抱歉 [无無]法 [没沒]有提[供到] 未提[供及]",
)


def content(text: str) -> set[str]:
    """The terms that carry a text's subject."""
    return terms(text) - _FILLER


def is_small_talk(text: str) -> bool:
    rest, greetings = _GREETING.subn(" ", text)
    return (
        bool(greetings) and not content(re.sub("[啊呀啦了哦吗嗎]", "", rest)) - _PLEASANTRY and not _ASSENT.search(text)
    )


def only_remarks(text: str) -> bool:
    """No question, no word of asking, and no clause without a subject of its own."""
    clauses = [clause for clause in re.split(r"[.!,;] *", text) if clause.strip() and not is_small_talk(clause)]
    told = all(_STATEMENT.search(clause) for clause in clauses)
    return told and not (is_chinese(text) or "?" in text or any(p.search(text) for p in (_WH, _REQUEST, _ASSENT)))


def greets(text: str) -> bool:
    return bool(_GREETING.match(text.strip()) or re.search(r"(?i)[,.!] (thank|cheers|bye|good ?(night|bye))", text))


def is_general(text: str) -> bool:
    """A question about the world, and not about the user, the present or something said before."""
    return bool(_WH.search(text)) and not _DEICTIC.search(text)


def assents(text: str) -> bool:
    return bool(re.match(r"(?i)(yes|yeah|ok(ay)?|sure|go ahead|do it)\b|([是好对對要]|可以|[确確][认認定])的?\b", text))


def asks_for_wording(text: str) -> bool:
    return bool(_WORDING.search(text))


def is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(text))


def asks_meaning(text: str) -> bool:
    return bool(_MEANING.search(text))


def names_something(text: str) -> bool:
    return bool(_NAME.search(text))


def proper_names(text: str) -> list[str]:
    """Runs of capitalised words. One that opens a sentence counts only as its subject, and a quoted title does not."""
    names, text = [], re.sub(r'"[^"]*"|“[^”]*”', "…", text)
    for found in _CAPITALISED.finditer(text):
        opens = not re.search(r"[^\s.?!:] *[\"“']?$", text[max(0, found.start() - 9) : found.start()])
        skipped = opens and not _AFTER_A_SUBJECT.match(text, found.end())
        names.append(" ".join(word for word in found[0].split()[skipped:] if terms(word) - _NO_NAMES))
    return list(dict.fromkeys(filter(None, names)))


def spells(text: str, number: float) -> bool:
    """Whether `text` has this very number in words, as far as that can be told."""
    if number not in range(13):
        return spells_a_number(text)
    english = [words.split()[int(number)] for words in (_COUNTING, _ORDINALS)]
    return bool(_any_of(" ".join(english), f"{'零一二三四五六七八九十一二'[int(number)]}(?!下)").search(text))


def spells_a_number(text: str) -> bool:
    return bool(_NUMBER.search(text))


def only_inquires(text: str) -> bool:
    """Every clause asks for information, and none for an action."""
    if is_chinese(text):
        asked = [clause for clause in re.split("[。？！?!；]", text) if clause.strip()]
        return all(map(_CHINESE_INQUIRY.search, asked)) and not _CHINESE_ORDER.search(text)
    clauses = [clause for clause in re.split(r"(?<=[.?!,;])\s+|\b(?:and|then|so)\b", text) if clause.strip()]
    return not _REQUEST.search(text) and all(_INQUIRY.match(clause) for clause in clauses)


def asks_for_facts(text: str) -> bool:
    """It ends in a sentence with a question word, and has no word of asking for an action."""
    if _ORDER_ON_IT.search(text):
        return False
    *before, last = re.split(r"(?<=[.!]) +", text.strip())
    told = all(only_remarks(part) or re.match(r"(?i)(i|my|we|our)\b", part) or greets(part) for part in before)
    text = last if told and not _REQUEST.search(text) else text
    asks = re.search(r"\b(what|who|which|why|how|when|where)\b", text, re.IGNORECASE)
    return bool(asks) and not _REQUEST.search(text) and not re.search(r"[.?!;] +\S|\b(and|then|so)\b", text)


def ends_in_a_question(text: str) -> bool:
    """Only statements lead up to a clause with a question word, and only a fragment follows it."""
    clauses = [clause for clause in re.split(r"[.!?,;:] +| [-–—] ", text.strip()) if clause]
    while clauses and re.fullmatch(r"(?i)((an?|the|its|just|not)( \w+){1,2}|please|pls|thanks)\W*", clauses[-1]):
        clauses.pop()
    if not (clauses and _OPEN_QUESTION.match(clauses[-1])) or any(map(_REQUEST.search, clauses)):
        return False
    parts = [part for clause in clauses[:-1] for part in re.split(r" (?:then|so) ", clause)]
    return all(_TELLS.match(part) or only_remarks(part) for part in parts)


def commands(text: str, verb: str) -> bool:
    """Whether `verb` stands in `text` as an order: at the start of a clause, and not as a noun before a number."""
    start = r"(^|[.,;:!?] +|\b(please|pls|and|then|so|(can|could|would) you) +)"
    return bool(re.search(rf"{start}{re.escape(verb)}\b(?! +\S+ +(is|was|has)\b)", text, re.IGNORECASE))


def forbids(text: str, verb: str) -> bool:
    return bool(re.search(rf"\b(don['’]?t|do not|no need to|without) +{re.escape(verb)}", text, re.IGNORECASE))


def condition(text: str) -> tuple[str, bool] | None:
    """A request's condition, and whether it must hold (False for "unless")."""
    found = _CONDITION.search(_NO_CONDITION.sub(" ", text))
    return (found[2].strip(), (found[1] or "").lower() != "unless") if found else None
