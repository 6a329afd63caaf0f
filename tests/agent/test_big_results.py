"""A result that does not fit can still be counted, filtered, sorted and paged."""

import json

import pytest

from surehand import Agent, Call, tool
from surehand.formats.compact import signature
from surehand.models import ScriptedModel
from surehand.policy.shortlist import shortlist
from surehand.support.excerpt import excerpt
from surehand.support.records import records_of
from surehand.support.words import estimate_tokens

CRATES = [
    {"id": f"C-{n}", "state": "Lost" if n % 4 == 0 else "stored", "size": {"kilos": n / 2}} for n in range(1, 2001)
]


def ask(*readings, result=None, **options):
    """Has the model list the crates, and then make each of the calls to `read_result`."""

    @tool(effects="read")
    def crates():
        """All crates."""
        return {"depot": "north", "crates": CRATES} if result is None else result

    def script(request):
        done = [message.calls[0] for message in request.messages if message.role == "tool"]
        if not done:
            return Call("crates", {})
        if len(done) > len(readings):
            return "Done."
        return Call("read_result", readings[len(done) - 1])

    model = ScriptedModel(script)
    return Agent(model, tools=[crates], **options).run("How many?"), model


def test_the_model_is_told_how_much_there_is():
    run, model = ask()
    text = run.messages[2].text
    assert "It has 2000 records" in text and '"state": {"stored": 1500, "Lost": 500}' in text
    assert '"size.kilos": {"sum": 1000500, "mean": 500.25, "min": 0.5, "max": 1000.0}' in text
    assert estimate_tokens(text) <= model.context // 8


def test_the_reader_joins_only_then_and_leaves_the_prompts_head_alone():
    _, model = ask()
    first, second = model.requests
    assert [[each.name for each in request.tools] for request in model.requests] == [
        ["crates"],
        ["crates", "read_result"],
    ]
    messages, head, shown = shortlist(second.messages, second.tools, 4096, signature)
    assert (head, shown) == (first.tools, second.tools)
    assert "read_result(text?: str" in messages[-1].text


@pytest.mark.parametrize("result", [None, json.dumps(CRATES), [{"page": CRATES}]], ids=["nested", "text", "wrapped"])
def test_counting_filtering_and_sorting(result):
    reading = {"where": {"state": "lost", "size.kilos": ">990"}, "sort_by": "size.kilos", "descending": True}
    found = ask(reading, result=result)[0].calls[1].result
    assert (found["count"], found["of_all"]["size.kilos"]["sum"]) == (5, 4980)
    assert [record["id"] for record in found["records"]] == ["C-2000", "C-1996", "C-1992", "C-1988", "C-1984"]


def test_paging_through_the_lines_of_a_text():
    log = "\n".join(f"{n} {'fault' if n % 2 else 'fine'}" for n in range(4000))
    run, _ = ask({"text": "FAULT"}, {"text": "fault", "skip": 1999}, result=log)
    first, last = (call.result for call in run.calls[1:])
    assert (first["count"], first["records"][0], first["next_skip"]) == (
        2000,
        {"line": "1 fault"},
        len(first["records"]),
    )
    assert last["records"] == [{"line": "3999 fault"}] and "next_skip" not in last


@pytest.mark.parametrize(
    ("reading", "hint"),
    [
        ({"where": {"status": "Lost"}}, "'state'"),
        ({"where": {"state": "store"}}, "'stored'"),
        ({"sort_by": "i"}, "'id'"),
    ],
)
def test_a_near_miss_names_the_right_word(reading, hint):
    assert f"Did you mean {hint}?" in ask(reading)[0].calls[1].error


@pytest.mark.parametrize(
    ("data", "count"),
    [
        ({f"user{n}": {"roles": ["a", "b", "c"]} for n in range(2000)}, 2000),
        ({"open": CRATES[:300], "closed": CRATES[:200]}, 0),
        ({"text": "word " * 5000, "links": ["a", "b"]}, 0),
    ],
    ids=["a mapping", "two lists", "a text"],
)
def test_only_what_a_result_mostly_consists_of_is_counted(data, count):
    assert len(records_of(data)) == count


def test_a_filter_never_gives_a_false_zero():
    assert ask({"text": "lost c-12"})[0].calls[1].result["count"] == 29
    assert "cannot be compared" in ask({"where": {"id": ">100"}})[0].calls[1].error


def test_a_result_that_is_cut_again_keeps_its_heading():
    text = ask()[0].messages[2].text
    again = excerpt(text, 400, "")
    assert len(again) < len(text) and again.splitlines()[0] == text.splitlines()[0]
