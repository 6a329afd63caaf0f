"""`run.sources` follows what an answer says, and not what it cites."""

import pytest

from surehand import Agent, Call, Message, load_tool, tool
from surehand.core.citations import Passage, supporting
from surehand.models import ScriptedModel
from surehand.store import Store

PASSAGES = {
    "leave": Passage("hr/leave.md", 'section "Annual leave"', "Staff get 25 days of paid leave. Ask about the rest."),
    "sick": Passage("hr/sick.md", "page 3", "Staff get 10 days of sick leave. This document does not cover 25 sites."),
    "park": Passage("site.txt", "lines 1-2", "Staff park their cars in yard B. The gate was built by Nordwerk."),
    "hotel": Passage("travel.md", "page 7", "A hotel may cost 1,500.00 a night. For more information, ask finance."),
    "锅炉": Passage("锅炉.txt", "line 1", "锅炉每半年检\n修一次，由设备科负责。没有许可不得入内。"),
    "住宿": Passage("差旅.md", "page 2", "出差住宿费每晚不超过４５０元，相关信息请问财务。"),
}


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("How much paid leave do I get?", "You get 25 days.", "leave"),
        ("How much paid leave do I get?", "25", "leave"),
        ("How much paid leave do I get?", "You get 25 days [hr/sick.md, page 3].", "leave"),
        ("How much paid leave do I get?", 'You get 10 days. [hr/leave.md, section "Annual leave"]', "sick"),
        ("How much leave?", "You get 25 days of paid leave and 10 days of sick leave.", "sick leave"),
        ("What are the limits?", "1. Sick leave: 10 days\n2. Hotels: $1500", "sick hotel"),
        ("What are the limits?", "They are 10 days and 1500 a night.", "hotel sick"),
        ("Where do I park?", "According to page 3 of the guide, you should leave your vehicle in yard B.", "park"),
        ("Who built the gate?", "As far as these records show, the company responsible was Nordwerk.", "park"),
        ("Can staff park in yard B?", "Yes, staff park in yard B.", "park"),
        ("锅炉多久检修？", "根据文档，锅炉每半年检修一次。", "锅炉"),
        ("谁负责锅炉？", "设备科。", "锅炉"),
        ("住宿费上限是多少？", "上限是450元【锅炉.txt, line 1】。", "住宿"),
        ("年假有几天？", "带薪年假有25天。", "leave"),
        ("What may a room cost?", "Up to 450 yuan.", "住宿"),
        ("How much paid leave do I get?", "Staff get 40 days of paid leave. [hr/leave.md]", ""),
        ("Do staff get 40 days of paid leave?", "Yes, staff get 40 days of paid leave.", ""),
        ("Can I bring a dog?", "Dogs are welcome on Fridays if they stay quiet. [site.txt, lines 1-2]", ""),
        ("Is there parental leave?", "The documents do not tell whether there is parental leave.", ""),
        ("May staff park bikes?", "Sorry, I could not find any information about where staff may park bikes.", ""),
        ("锅炉多少钱？", "文档中没有提到锅炉的价格信息。", ""),
        ("食堂几点开门？", "食堂早上七点开门。[锅炉.txt, line 1]", ""),
    ],
)
def test_an_answer_rests_on_the_passages_that_have_what_it_says(question, answer, expected):
    found = supporting(answer, [Message("user", question)], list(PASSAGES.values()))
    assert found == [PASSAGES[name] for name in expected.split()]


@pytest.fixture
def documents(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "leave.md").write_text("# Leave\nStaff get 25 days of paid leave.")
    (folder / "sick.md").write_text("# Sickness\nStaff get 10 days of sick leave.")
    return folder


@pytest.mark.parametrize("name", ["documents", "find_document"])
def test_a_stored_run_and_a_later_turn_have_their_sources(documents, tmp_path, name):
    model = ScriptedModel([Call(name, {"query": "paid leave"}), "25 days. [sick.md]", "Yes, 25."])
    tools = [load_tool(name, folder=documents, embedding_model=None)]
    agent = Agent(model, tools=tools, store=tmp_path / "runs.db")
    run = agent.run("How much paid leave?")
    later = agent.run("Are you sure?", after=run.id)
    store = Store(tmp_path / "runs.db")
    expected = [Passage("leave.md", 'section "Leave"', "Leave\nStaff get 25 days of paid leave.")]
    assert [each.sources for each in (run, later, store.load(run.id), store.load(later.id))] == [expected] * 4


@pytest.mark.parametrize(
    ("result", "files"),
    [
        ({"passages": [{"file": "wiki", "text": "It is 42."}]}, ["wiki"]),
        ({"passages": ["It is 42.", {"file": 1, "text": "42"}]}, []),
        ({"passages": 42}, []),
        ("42", []),
    ],
)
def test_any_tool_may_return_passages_also_in_a_child_run(result, files):
    look_up = tool(lambda: result, name="look_up", description="Look it up.", effects="read")
    child = Agent(ScriptedModel([Call("look_up"), "It is 42."]), tools=[look_up], name="reader", description="Reads.")
    run = Agent(ScriptedModel([Call("reader", {"question": "What is it?"}), "42."]), tools=[child]).run("What is it?")
    assert run.answer == "42." and [passage.file for passage in run.sources] == files
