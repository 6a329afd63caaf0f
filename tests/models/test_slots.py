"""Conversations that share the embedded model, on a tiny random one."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tiny import write_checkpoint

from surehand import Agent
from surehand.models import EmbeddedModel
from surehand.models.weights.convert import convert


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    convert(write_checkpoint(folder / "m", chat_template="qwen3_instruct_2507"), folder / "m.gguf")
    return folder / "m.gguf"


@pytest.mark.parametrize("length", [40, 220])  # eight of the longer ones overfill the cache
def test_batched_sequences_get_their_own_logits(gguf, length):
    shared, alone = EmbeddedModel(gguf, context=256, slots=8, threads=1), EmbeddedModel(gguf, context=256, threads=1)
    texts = [[7] * 20 + random.Random(i).choices(range(200), k=length) for i in range(8)]

    def read(model, slot, tokens):
        engine = model.runner(slot).engine
        with engine.active():
            return [engine.evaluate(tokens[:n], [n])[0] for n in range(len(tokens) - 12, len(tokens))]

    shared.runner()
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(read, [shared] * 8, range(8), texts))
    for tokens, logits in zip(texts, together, strict=True):
        expected = np.array(read(alone, 0, tokens))
        assert np.abs(np.array(logits) - expected).max() < 0.1 * expected.std()
    assert length > 100 or shared.runner().engine.backend.passes < alone.runner().engine.backend.passes


def test_conversations_keep_their_caches_and_share_a_prefix(gguf):
    agent = Agent(EmbeddedModel(gguf, slots=4, threads=1, cache_bytes=0), instructions="Be brief. " * 8, max_tokens=4)

    async def talk(number):
        first = await agent.arun(f"{number} is my number")
        return first, await agent.arun("Again", after=first)

    async def together():
        return await asyncio.gather(*map(talk, range(4)))

    agent.run("Hello")
    for first, second in asyncio.run(together()):
        assert first.usage.cached > 20 and second.usage.cached >= first.usage.prompt
