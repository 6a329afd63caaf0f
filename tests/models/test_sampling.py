from types import SimpleNamespace

import numpy as np
import pytest

from surehand import UsageError
from surehand.models.embedded.decoder import Decoder, Sampling

LOGITS = np.array([3.0, 2.5, 0.0], np.float32)


def written(allowed, **sampling):
    """Five tokens of a model whose logits never change."""
    engine = SimpleNamespace(context=64, can_rewind=False, evaluate=lambda tokens, places: [LOGITS])
    decoder = Decoder(engine, [0], 0, 8, Sampling(**sampling), np.random.default_rng(0), drafts=False)
    for _ in range(5):
        decoder.push([decoder.pick(allowed)])
    return decoder.tokens


@pytest.mark.parametrize("allowed", [[0, 1, 2], np.ones(3, bool)])
@pytest.mark.parametrize(
    ("sampling", "tokens"),
    [
        ({"temperature": 2, "top_p": 0}, [0, 0, 0, 0, 0]),
        ({"temperature": 1e-320}, [0, 0, 0, 0, 0]),
        ({"presence_penalty": 1}, [0, 1, 0, 0, 0]),
        ({"frequency_penalty": 2}, [0, 1, 0, 1, 2]),
        ({"logit_bias": {0: -100}}, [1, 1, 1, 1, 1]),
        ({"logit_bias": {2: 100}, "temperature": 2}, [2, 2, 2, 2, 2]),
    ],
)
def test_sampling_fields_choose_the_tokens(allowed, sampling, tokens):
    assert written(allowed, **sampling) == tokens


def test_a_bias_cannot_break_the_grammar():
    assert written(np.array([False, True, True]), logit_bias={0: 100}) == [1] * 5


def test_a_bias_on_a_token_of_another_vocabulary_is_refused():
    with pytest.raises(UsageError, match="logit_bias names token 3"):
        written([0, 1], logit_bias={3: 1})
