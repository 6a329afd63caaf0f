"""Questions about a reply that the model answers with one token."""

from collections.abc import Sequence

from ...formats import compact
from .decoder import Decoder, softmax
from .vocabulary import Vocabulary


class Check:
    def __init__(self, vocabulary: Vocabulary, question: str, verdicts: Sequence[str]) -> None:
        self.question = vocabulary.encode_after(question)
        firsts = [vocabulary.encode_after(f" {verdict}")[0] for verdict in verdicts]
        if len(set(firsts)) < len(firsts):  # the space is a token of its own
            firsts = [vocabulary.encode_after(verdict)[0] for verdict in verdicts]
        self._tokens = dict(zip(verdicts, firsts, strict=True))

    def token(self, verdict: str) -> int:
        return self._tokens[verdict]

    def ask(self, decoder: Decoder) -> dict[str, float]:
        """The chance of each verdict on what has been written. It is empty if the context has no room to ask."""
        logits = decoder.aside(self.question)
        if logits is None:
            return {}
        chances = softmax(logits[list(self._tokens.values())])
        return dict(zip(self._tokens, chances.tolist(), strict=True))


class Checks:
    """Those that adapters are trained on."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.call = Check(vocabulary, compact.CALL_CHECK, compact.CALL_VERDICTS)
        self.answer = Check(vocabulary, compact.ANSWER_CHECK, compact.ANSWER_VERDICTS)
