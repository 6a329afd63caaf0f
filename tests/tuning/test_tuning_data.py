"""Rows from a scripted teacher, and the formats that they are read from and written in."""

import json
import re
import subprocess
import sys

import pytest
from conftest import TASKS

from surehand import Agent, Call, ModelError, UsageError, tool
from surehand.agent.toolset import Toolset
from surehand.cli import main
from surehand.core.messages import finished_calls
from surehand.models import Reply, ScriptedModel
from surehand.store import Store
from surehand.tuning import prove
from surehand.tuning.data import Order, make_rows
from surehand.tuning.phrases import Route, _mislabels
from surehand.tuning.readback import NOTHING
from surehand.tuning.rows import read_rows, stored_rows
from surehand.tuning.tables import table_entries
from surehand.tuning.teacher import Teacher
from surehand.tuning.values import is_code, leaves
from surehand.tuning.wording import TASKS as PROMPTS
from surehand.tuning.world import Link, World

TOOLS = '''
from typing import Literal
from surehand import tool

TOKEN = "sk-secret-123"
_BIKES = {"R-1001": "B-17", "R-1002": "B-42"}
_STATES = {"B-17": ("Quay", 81), "B-42": ("Mill", 34)}
RAN = []

@tool(effects="read")
def rental(rental_id: str) -> dict:
    """Get a rental's bike."""
    RAN.append(("rental", rental_id))
    if rental_id not in _BIKES:
        raise LookupError(f"No rental {rental_id}")
    return {"frame": _BIKES[rental_id]}

@tool
def get_state(bike_id: str) -> dict:
    """Get a bike's dock and battery."""
    RAN.append(("get_state", bike_id))
    return dict(zip(("dock", "battery"), _STATES[bike_id]))

@tool
def lock_bike(bike_id: str, cause: Literal["stolen", "broken"]) -> dict:
    """Lock a bike."""
    RAN.append(("lock_bike", bike_id))
    return {}
'''
STYLES = ["Please {}.", "Now {}!", "I need you to {}.", "Could you {}?", "Quick, {}.", "Kindly {}."]


def judge(task, question):
    """The scripted teacher's answer to a question with fixed options."""
    *listed, last = question.split("\n")
    if task == "effects":
        return "changes" if re.match("lock|walk|cancel|refund", question) else "reads"
    if task == "role":
        name = last.split()[1]
        return "identifier" if name.endswith("id") else "text" if name in ("q", "query") else "name"
    if task == "failure":
        return "failed" if "Never heard" in question else "succeeded"
    if task == "choice":
        return "stolen" if "thief" in last else NOTHING
    if "Lock B-17" in last:
        return "lock_bike"
    tools = [line.partition(": ") for line in listed]
    return next((name for name, _, about in tools if about.lower().rstrip(".")[:60] in last), NOTHING)


def teach(task, question):
    """A teacher with no imagination, that also writes a line with an invented number."""
    if task in ("effects", "role", "failure", "choice", "goal"):
        return json.dumps({"answer": judge(task, question)})
    if task in ("requests", "loose"):
        goal, given, count = re.match(r"Goal: (.*?)\.?\nGiven: (.*)\nWrite (\d+)", question, re.DOTALL).groups()
        wish = " for ".join([goal.lower(), *re.findall(r"= ([^,]+)", given)]) + " somehow" * (task == "loose")
        return "\n".join([*(f"{i + 1}. {STYLES[i].format(wish)}" for i in range(int(count) - 1)), f"{wish} 777"])
    if task == "arguments":
        return json.dumps(dict.fromkeys(re.findall(r"(?:\(|, )(\w+)", question.partition("):")[0]), "B-55"))
    if task == "answer":
        return "It is " + " and ".join(re.findall(r'": "?([^",}]+)', question)) + "."
    return {
        "result": '{"status": "fine", "fee": 12.5}',
        "values": "Alder\nBirch\nCedar\nDogwood",
        "unserved": "Sell me a helmet.\nJust lock a bike by the door.",
        "knowledge": "What is a spoke? | A rod in a wheel.",
    }[task]


def scripted(request):
    task = next(name for name, prompt in PROMPTS.items() if prompt[0] == request.messages[0].text)
    return Reply(teach(task, request.messages[-1].text))


def remote_teacher(request):
    if request.body is None or "messages" not in request.body:
        return (200, {"data": [{"id": "big"}]}) if request.path.endswith("/models") else (404, {})
    first, *_, last = (message["content"] for message in request.body["messages"])
    text = teach(next(name for name, prompt in PROMPTS.items() if first.startswith(prompt[0])), last)
    chunk = {"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]}
    return 200, f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode(), {"Content-Type": "text/event-stream"}


def generate(path, folder, execute=(), script=scripted, **order):
    toolset, model = Toolset([path]), ScriptedModel(script)
    world, teacher = World(toolset, execute), Teacher(model, folder / "teacher.jsonl")
    world.explore(teacher, [], table_entries(path))
    return world, model, *make_rows(world, list(toolset.tools.values()), teacher, Order(**{"rows": 150} | order))


@pytest.fixture
def bikes(tmp_path):
    (path := tmp_path / "bikes.py").write_text(TOOLS)
    return path


def ran(world):
    return world.cards["rental"].tool.function.__globals__["RAN"]


def test_only_reads_and_named_tools_run(bikes, tmp_path):
    world, *_ = generate(bikes, tmp_path)
    assert {name for name, _ in ran(world)} == {"rental"}
    assert world.made_up == ["get_state", "lock_bike"]
    world, *_ = generate(bikes, tmp_path, ["get_state"])
    assert {name for name, _ in ran(world)} == {"rental", "get_state"}
    assert "secret" not in repr(ran(world))
    with pytest.raises(UsageError, match="Did you mean 'get_state'"):
        generate(bikes, tmp_path, ["get_stat"])


def test_rows_are_of_every_kind_and_consistent(bikes, tmp_path):
    *_, train, _ = generate(bikes, tmp_path, ["get_state"])
    kinds = "single,chain,parallel,compound,follow up,missing,error,retry,condition,small talk,near miss,other tool"
    assert {row.kind for row in train} == {"first call", *kinds.split(",")}
    for row in train:
        assert "777" not in row.messages[0].text.split() and "door" not in row.messages[0].text
        for i, message in enumerate(row.messages):
            earlier = " ".join(m.text for m in row.messages[:i])
            assert all(str(value) in earlier for call in message.calls for value in call.arguments.values())
            if message.role == "assistant":
                assert all(figure in earlier for figure in re.findall(r"\d+", message.text))
        if row.kind == "condition":
            words, limit = re.search(
                r"battery is (more than|over|less than|under) (\d+)", row.messages[0].text
            ).groups()
            [battery] = [call.result["battery"] for call in finished_calls(row.messages) if "battery" in call.result]
            holds = battery > int(limit) if words in ("more than", "over") else battery < int(limit)
            assert any("cause" in call.arguments for call in finished_calls(row.messages)) == holds
    lists = {tuple(tool.name for tool in row.tools) for row in train}
    assert len(lists) == 4 and ("rental", "get_state", "lock_bike") in lists
    assert any(m.text.startswith("Error: No rental ") for row in train for m in row.messages)


def test_test_rows_share_no_identifier_or_wording(bikes, tmp_path):
    *_, train, test = generate(bikes, tmp_path, ["get_state"])

    def codes(rows):
        calls = [call for row in rows for call in finished_calls(row.messages)]
        return {
            v for call in calls for _, v in leaves([call.arguments, call.result]) if isinstance(v, str) and is_code(v)
        }

    def wordings(rows):
        return {re.sub(r"[A-Z]-\d+", "", row.messages[0].text) for row in rows}

    assert len(test) > 15 and codes(test)
    assert not codes(train) & codes(test) and not wordings(train) & wordings(test)


def test_a_stopped_run_asks_nothing_twice(bikes, tmp_path):
    _, whole, expected, _ = generate(bikes, tmp_path / "whole")
    count = iter(range(99))
    with pytest.raises(ModelError):
        generate(bikes, tmp_path, script=lambda request: scripted(request) if next(count) < 5 else None)
    with (tmp_path / "teacher.jsonl").open("a") as journal:
        journal.write('\n{"key": "cut sh')
    _, resumed, rows, _ = generate(bikes, tmp_path)
    assert len(resumed.requests) == len(whole.requests) - 5
    assert [row.messages for row in rows] == [row.messages for row in expected]


def test_a_useless_teacher_is_named(bikes, tmp_path):
    with pytest.raises(UsageError, match="larger --teacher"):
        generate(bikes, tmp_path, script=lambda _: Reply("No."))


@pytest.mark.parametrize("path", sorted(TASKS.glob("*/tools.py"))[::3], ids=lambda path: path.parent.name)
def test_other_tools_give_rows(path, tmp_path):
    *_, train, _ = generate(path, tmp_path, list(Toolset([path]).tools), rows=40, languages=("en", "zh"))
    assert any(row.kind == "single" and finished_calls(row.messages) for row in train)


def test_command_with_a_remote_teacher(bikes, tmp_path, serve, capsys):
    server, out = serve(remote_teacher), tmp_path / "out"
    (mine := tmp_path / "mine.jsonl").write_text(json.dumps({"messages": CHAT[:1] + CHAT[-1:]}))
    command = ["tune", "data", "-t", str(bikes), "--teacher", f"{server.url}/v1", "--out", str(out), "--rows", "30"]
    assert main(command := [*command, "--examples", str(mine), "-i", "Be brief."]) == 0
    assert "made up for get_state, lock_bike" in capsys.readouterr().err
    *made, own = read_rows(out / "data" / "train.jsonl")
    assert {row.messages[0].text for row in made} == {"Be brief."} and len(own.tools) == 3
    asked = len(server.requests)
    assert main(command) == 0 and len(server.requests) == asked
    assert "Keeping the rows" in capsys.readouterr().err


def test_the_steps_load_without_torch():
    code = "import sys; sys.modules.update(torch=None, transformers=None, peft=None); import surehand.tuning.steps"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_proof_replays_rows_and_says_when_it_is_worse(bikes, tmp_path):
    world, _, _, test = generate(bikes, tmp_path, ["get_state"])
    replies = {tuple(m.text for m in row.messages[:i]): m for row in test for i, m in enumerate(row.messages)}

    def faithful(request):
        known = replies.get(tuple(message.text for message in request.messages))
        return Reply(known.text, known.calls) if known else Reply("Oslo")

    ran(world).clear()
    good, bad = (
        prove.measure(prove.make_tasks(ScriptedModel(script), test, name), tmp_path / name)
        for name, script in (("good", faithful), ("bad", lambda _: "Hello."))
    )
    assert all(result.solved for result in good[: len(test)]) and not ran(world)
    assert prove.verdict(bad, good)[-1] == "The tuned model is better."
    assert "no more than" in prove.verdict(good, good)[-1]
    assert "WORSE than its base" in prove.report(tmp_path, good, bad, [1.5, 0.25])[-1]
    page = (tmp_path / "after" / "report.html").read_text()
    assert "WORSE" in page and 'points="0,-1.5 1,-0.25 "' in page


def test_good_and_corrected_runs_become_rows(tmp_path):
    @tool(approval=True)
    def ring(room: int) -> str:
        """Ring a room."""
        return "rung"

    store = Store(tmp_path / "runs.db")
    for room, mark, edit in [(1, "good", None), (2, "", None), (3, "", {"room": 30}), (4, "bad", {"room": 40})]:
        agent = Agent(ScriptedModel([Call("ring", {"room": room}), "Done."]), tools=[ring], store=store)
        store.mark(agent.resume(agent.run("Ring it."), approve=True, arguments=edit).id, mark)
    assert [row.messages[1].calls[0].arguments for row in stored_rows(store, agent.tools)] == [
        {"room": 1},
        {"room": 30},
    ]
    assert not list(stored_rows(store, []))


SCHEMA = {"name": "天气", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
CHAT = [
    {"role": "user", "content": "苏州和杭州的天气"},
    {
        "role": "assistant",
        "tool_calls": [
            {"id": city, "function": {"name": "天气", "arguments": json.dumps({"city": city})}}
            for city in ("苏州", "杭州")
        ],
    },
    {"role": "tool", "tool_call_id": "苏州", "content": "雨"},
    {"role": "tool", "tool_call_id": "杭州", "content": "晴"},
    {"role": "assistant", "content": "苏州有雨，杭州晴。"},
]
ROW = {"messages": CHAT, "tools": [{"type": "function", "function": SCHEMA}]}


def convert(tmp_path, to, name, encoding="utf-8"):
    (path := tmp_path / "rows.jsonl").write_text(json.dumps(ROW, ensure_ascii=False) + "\r\n", encoding)
    assert main(["tune", "convert", "--data", str(path), "--to", to, "--out", str(tmp_path)]) == 0
    return json.loads((tmp_path / to / name).read_text("utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_openai_rows_survive(tmp_path, encoding):
    convert(tmp_path, "openai", "openai.jsonl", encoding)
    [before], [after] = read_rows(tmp_path / "rows.jsonl"), read_rows(tmp_path / "openai" / "openai.jsonl")
    assert before.messages == after.messages and before.tools[0].spec == after.tools[0].spec
    assert after.messages[-1].text == "苏州有雨，杭州晴。"


def test_xtuner(tmp_path):
    first, second, last = convert(tmp_path, "xtuner", "xtuner.jsonl")["conversation"]
    assert first["system"].startswith('<|im_start|>system name=<|plugin|>\n[{"name": "天气"')
    assert second == {
        "system": "",
        "input": "<|im_start|>environment name=<|plugin|>\n雨<|im_end|>\n<|im_start|>assistant\n",
        "output": '<|action_start|><|plugin|>\n{"name": "天气", "parameters": {"city": "杭州"}}<|action_end|>',
    }
    assert last["output"] == "苏州有雨，杭州晴。"
    compile((tmp_path / "xtuner" / "xtuner_config.py").read_text(), "config", "exec")


def test_llama_factory(tmp_path):
    row = convert(tmp_path, "llama-factory", "sharegpt.jsonl")
    assert [turn["from"] for turn in row["conversations"]] == ["human", "function_call", "observation", "gpt"]
    assert json.loads(row["conversations"][1]["value"])[1] == {"name": "天气", "arguments": {"city": "杭州"}}
    assert json.loads(row["tools"])[0]["name"] == "天气"


def test_xlam(tmp_path):
    parameters = {"ids": {"type": "List[int]", "description": "Which."}, "unit": {"type": "str, optional"}}
    row = {
        "query": "Weigh 1 and 2.",
        "tools": json.dumps([{"name": "weigh", "description": "Weigh.", "parameters": parameters}]),
        "answers": json.dumps([{"name": "weigh", "arguments": {"ids": [1, 2]}}]),
    }
    (path := tmp_path / "xlam.json").write_text(json.dumps([row], indent=1))
    [read] = read_rows(path)
    assert str(read.messages[1].calls[0]) == "weigh(ids=[1, 2])"
    assert read.tools[0].parameters["required"] == ["ids"]


def test_each_bad_row_is_reported_by_line_and_cause(tmp_path):
    def calling(name, arguments):
        return ROW | {
            "messages": [CHAT[0], {"role": "assistant", "function_call": {"name": name, "arguments": arguments}}]
        }

    rows = [ROW, calling("雨", {}), calling("天气", {"city": 3}), {"text": "a"}, ROW | {"messages": CHAT[:1]}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join([*map(json.dumps, rows), "", "{"]))
    with pytest.raises(UsageError) as caught:
        read_rows(path)
    causes = ["2: it calls '雨'", "3: the arguments", "4: it has neither", "5: it needs", "7: not JSON"]
    assert all(f"line {cause}" in line for cause, line in zip(causes, str(caught.value).split("\n"), strict=True))


def test_a_name_that_feeds_another_tool_varies(tmp_path):
    (path := tmp_path / "parks.py").write_text(
        'def park_of(tree_id: str):\n    "Get the park of a tree."\n    return {"park": "Elm"}\n'
        'def hours(park: str):\n    "Get the hours of a park."\n    return {"park": "The Elm", "closes": 18}\n'
    )
    *_, train, _ = generate(path, tmp_path, ["park_of", "hours"])
    chained = [finished_calls(row.messages) for row in train if row.kind == "chain"]
    assert len({first.result["park"] for first, _ in chained}) > 2
    assert all(first.result["park"] == second.arguments["park"] == second.result["park"] for first, second in chained)


KENNEL = """
SETTINGS = {"host": "db-internal"}
DOGS = [{"no": 7301, "dog": "Rufus", "password": "hunter-1"}, {"no": 7455, "dog": "Tess", "password": "hunter-2"}]
def find(q: str):
    "Search the dogs."
    return [{"no": dog["no"], "dog": dog["dog"]} for dog in DOGS if dog["dog"] == q]
def run_of(guest: int):
    "Get the run of a guest."
    return {"run": {7301: "east", 7455: "west"}[guest]}
def walk(guest_id: int):
    "Walk a guest."
"""


def test_a_search_by_name_starts_chains_whatever_the_keys_are_called(tmp_path):
    (path := tmp_path / "kennel.py").write_text(KENNEL)
    assert {"Rufus", "Tess"} <= set(entries := table_entries(path))
    assert not {"db-internal", "hunter-1"} & set(entries)
    world, _, train, _ = generate(path, tmp_path, ["find", "run_of"])
    chains = [finished_calls(row.messages) for row in train if row.kind == "chain"]
    assert {next(iter(last.arguments)) for _, last in chains} == {"guest", "guest_id"}
    assert all(first.result[0]["no"] in last.arguments.values() for first, last in chains)
    assert world.label("q") == "dog"


def test_a_choice_may_be_put_in_other_words(bikes, tmp_path):
    def script(request):
        if request.messages[0].text == PROMPTS["loose"][0] and "B-17, cause = stolen" in request.messages[-1].text:
            return Reply("Lock B-17, a thief has it.\nLock B-17, it is broken.")
        return scripted(request)

    *_, train, _ = generate(bikes, tmp_path, ["get_state"], script, rows=400)
    causes = {
        (word, call.arguments["cause"])
        for row in train
        for word in re.findall("thief|broken", row.messages[0].text)
        for call in finished_calls(row.messages)
        if "cause" in call.arguments
    }
    assert causes == {("thief", "stolen"), ("broken", "broken")}


def test_a_chains_request_may_not_call_its_value_what_a_later_step_finds():
    route = Route("latest_visit", (Link("latest_visit", "visit_id", "get_visit", "visit_id"),))
    assert _mislabels("Show visit {member_id}", route)
    assert _mislabels("Show visit ID {member_id}", route)
    assert not _mislabels("Show the last visit of member {member_id}", route)


def answering(task, answer):
    """The scripted teacher, with one answer to every question of a task."""

    def script(request):
        if request.messages[0].text == PROMPTS[task][0]:
            return Reply(json.dumps({"answer": answer}))
        return scripted(request)

    return script


def test_the_teachers_guess_runs_no_tool_and_overrules_no_mark(bikes, tmp_path):
    world, *_ = generate(bikes, tmp_path / "reads", script=answering("effects", "reads"), rows=5)
    assert not world.cards["lock_bike"].writes
    assert {name for name, _ in ran(world)} == {"rental"}
    world, *_ = generate(bikes, tmp_path / "unsure", script=answering("effects", ["perhaps"]), rows=5)
    assert [name for name, card in world.cards.items() if card.writes] == ["get_state", "lock_bike"]


def test_a_wording_that_asks_for_another_tool_is_dropped(bikes, tmp_path):
    def script(request):
        if "Goal: Get a bike's dock" in request.messages[-1].text and "B-17" in request.messages[-1].text:
            return Reply("Lock B-17 at once.")
        return scripted(request)

    *_, train, test = generate(bikes, tmp_path, ["get_state"], script)
    assert not any("at once" in message.text for row in train + test for message in row.messages)


def test_a_failure_in_an_ordinary_result_is_no_example(tmp_path):
    (path := tmp_path / "hives.py").write_text(
        'HIVES = {"H-11": "calm", "H-12": "busy"}\nYARDS = ["Y-90", "Y-91"]\n'
        'def mood(hive_id: str):\n    "Get the mood of a hive."\n'
        '    return HIVES.get(hive_id, f"Never heard of {hive_id}.")\n'
    )
    world, _, train, _ = generate(path, tmp_path, ["mood"], rows=60)
    assert {call.result for call in world.examples["mood"]} == {"calm", "busy"}
    assert {row.kind for row in train if any("Never heard" in m.text for m in row.messages)} == {"error"}


def test_an_identifier_feeds_a_parameter_of_a_like_name(tmp_path):
    (path := tmp_path / "hire.py").write_text(
        'def hire(member_id: str):\n    "Get a hire."\n    return {"boat_no": "T-204", "boat_fee": 1200}\n'
        'def lock(boat_id: str):\n    "Lock it."\n'
        'def cancel_boat(no: str):\n    "Cancel it."\n'
    )
    world, *_ = generate(path, tmp_path, ["hire"], answering("role", "identifier"), rows=5)
    assert {(link.key, link.target) for link in world.links()} == {("boat_no", "lock"), ("boat_no", "cancel_boat")}


@pytest.mark.parametrize(("outcome", "solved"), [("asked", True), ("unable", True), (None, True), ("done", False)])
def test_proof_reads_the_outcome_and_not_the_words(bikes, tmp_path, outcome, solved):
    *_, train, test = generate(bikes, tmp_path, ["get_state"], rows=60)
    row = next(row for row in test + train if row.kind == "missing" and len(row.messages) == 2)
    assert row.messages[1].text.endswith("?")
    model = ScriptedModel(lambda _: Reply("Welches denn", outcome=outcome))
    [result] = prove.measure(prove.make_tasks(model, [row], "")[:1], tmp_path / "proof")
    assert result.solved == solved
