import ast
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from llguidance import LLMatcher

from surehand import Agent, Call, UsageError, load_tool, strategies, tool
from surehand.events import Text
from surehand.models import Reply, ScriptedModel
from surehand.strategies import Execute, Generate, functions
from surehand.strategies.registry import NAMES


@tool(effects="read")
def search(query: str) -> str:
    """Search."""
    return f"About {query}. The mill has a wheel. It was built in 1820. The wheel turns."


@tool(effects="read")
def owner(plot: int, year: int = 2020) -> dict:
    """The owner of a plot."""
    if plot == 0:
        raise LookupError("no such plot")
    return {"name": f"owner {plot}"}


def scripted(strategy, lines, tools=(search, owner), question="Who owns the mill?", **options):
    """The lines reach the strategy as a model writes them."""
    model = ScriptedModel([Reply(line) for line in lines])
    events = list(Agent(model, tools=tools, strategy=strategy, **options).stream(question))
    run = events[-1].run
    for request in model.requests:
        assert LLMatcher.validate_grammar(request.grammar) == "" and not request.tools
    if run.status == "answered":
        assert "".join(e.text for e in events if isinstance(e, Text)) == run.answer
    return run, model


@pytest.mark.parametrize(
    ("strategy", "step"),
    [
        ("react", "Thought: look\nAction: search\nAction Input: mill\nObservation: made up"),
        ("structured-react", 'Thought: look\nAction: search\nAction Input: {"query": "mill"}'),
        ("conversational", 'Thought: I need a tool\nAction: search\nAction Input: {"query": "mill"}'),
    ],
)
def test_react_strategies_call_and_answer(strategy, step):
    run, model = scripted(strategy, [step, "Thought: done\nFinal Answer: A miller."])
    assert (run.answer, [str(call) for call in run.calls]) == ("A miller.", ['search(query="mill")'])
    said, observed = model.requests[1].messages[-2:]
    assert said.text == step.partition("\nObservation")[0] and observed.text.startswith("Observation: About mill")


def test_structured_react_checks_arguments():
    lines = ['Action: owner\nAction Input: {"plot": "many"}', "Final Answer: I cannot tell."]
    run, model = scripted("structured-react", lines)
    assert not run.calls and "Invalid arguments" in model.requests[1].messages[-1].text


def test_a_repeated_step_leads_to_the_answer():
    step = "Thought: look\nAction: search\nAction Input: mill"
    run, model = scripted("react", [step, step, "Thought: ok\nFinal Answer: Done."])
    assert len(run.calls) == 1 and "Action:" not in model.requests[2].grammar.splitlines()[0]


def test_a_failing_step_is_tried_only_once_more():
    step = "Thought: look\nAction: owner\nAction Input: 0"
    run, _ = scripted("react", [step, step, step, "Thought: no\nFinal Answer: There is none."])
    assert (len(run.calls), run.answer) == (2, "There is none.")


def test_self_ask():
    run, model = scripted(
        "self-ask", ["Follow up: Who built it?\nIntermediate answer: x", "So the final answer is: Ann"]
    )
    assert (run.answer, run.calls[0].arguments) == ("Ann", {"query": "Who built it?"})
    assert model.requests[1].messages[-1].text.startswith("Intermediate answer: About Who")
    with pytest.raises(UsageError, match="one tool"):
        scripted("self-ask", [], tools=[])


def test_docstore_steps_through_matches():
    actions = ["Search[Mill]", *["Lookup[wheel]"] * 3, "Finish[It turns.]"]
    run, _ = scripted("docstore", [f"Thought: next\nAction: {action}" for action in actions])
    assert [call.result for call in run.calls[1:3]] == ["(1 of 2) The mill has a wheel.", "(2 of 2) The wheel turns."]
    assert run.calls[3].result.startswith("No more") and run.answer == "It turns."


def test_a_plan_runs_independent_steps_together_and_fills_in_the_rest():
    both = threading.Barrier(2, timeout=10)

    @tool(effects="read")
    def meet(who: str) -> int:
        return both.wait() * 0 + len(who)

    plan = '1. meet {"who": "a"}\n2. meet {"who": "bcd"}\n3. owner {"plot": 9}\n4. answer'
    run, model = scripted("plan-execute", [plan, '3. owner {"plot": 4}', "Final Answer: owner 4"], [meet, owner])
    assert [call.result for call in run.calls] == [1, 3, {"name": "owner 4"}] and run.answer == "owner 4"
    assert 'meet(who="bcd") gave: 3' in model.requests[1].messages[-1].text


def test_a_failed_step_brings_a_new_plan():
    lines = ['1. owner {"plot": 0}\n2. search {"query": "#1"}', '1. owner {"plot": 1}', "Final Answer: owner 1"]
    run, _ = scripted("plan-execute", lines)
    assert [(call.name, call.error) for call in run.calls] == [("owner", "no such plot"), ("owner", None)]


def test_code_calls_tools_and_keeps_its_variables():
    lines = [
        "```python\nnames = [owner(n)['name'] for n in (1, 2)]\nprint(names)\n```",
        "```python\ntry:\n    owner(0)\nexcept Exception as e:\n    print(e, len(names))\n```",
        "Final Answer: Two.",
    ]
    run, model = scripted("code", lines)
    assert [request.messages[-1].text for request in model.requests[1:]] == [
        "Output:\n['owner 1', 'owner 2']",
        "Output:\nno such plot 2",
    ]
    assert len(run.calls) == 3 and run.answer == "Two."


@pytest.mark.parametrize(
    "source", ["open('notes.txt').read()", "import socket", "x = 'a' * 10**10", "missing()", "def f(:", "print(y)"]
)
def test_bad_code_is_reported_and_the_run_goes_on(source):
    run, model = scripted("code", [f"```python\n{source}\n```", "Final Answer: No."])
    assert model.requests[1].messages[-1].text.startswith("Output:\nError") and run.status == "answered"


def test_approval_inside_code_pauses_the_run_and_survives_a_restart(tmp_path):
    sent = []

    @tool(approval=True)
    def send(text: str) -> int:
        sent.append(text)
        return len(sent)

    block = "```python\nimport random\nprint(send(str(random.random())), send('b'))\n```"

    def agent():
        model = ScriptedModel(
            lambda r: Reply(block if len(r.messages) == 2 else f"Final Answer: {r.messages[-1].text}")
        )
        return Agent(model, tools=[send], strategy="code", store=tmp_path / "runs.db")

    run = agent().run("Send both.")
    first = run.pending[0].arguments["text"]
    run = agent().resume(run.id, approve=True)
    assert (run.status, sent) == ("paused", [first])
    run = agent().resume(run.id, approve=True, call=run.pending[0].id)
    assert run.answer == "Output:\n1 2" and sent == [first, "b"]


@pytest.mark.parametrize("name", [name for name in NAMES if name != "functions"])
def test_prompts_follow_the_language_and_can_be_replaced(name):
    def system(question, **options):
        return scripted(name, [], question=question, instructions="Be kind.", **options)[1].requests[0].messages[0].text

    assert system("Who owns it?").replace("ä", "").isascii() and "的" in system("磨坊是谁的？")
    assert system("Who owns it?", prompt="Mine.") == "Be kind.\n\nMine."
    assert system("磨坊是谁的？", prompt={"en": "Mine."}) == system("磨坊是谁的？")


def test_an_own_strategy_is_one_function():
    def two_pass(request):
        if request.messages[-1].role == "user":
            return Generate(replace(request, must_call=True))
        return functions(replace(request, allowed=frozenset()))

    model = ScriptedModel([Call("search", {"query": "mill"}), "A miller."])
    assert Agent(model, tools=[search], strategy=two_pass).run("Who?").answer == "A miller."
    assert model.requests[0].must_call and not model.requests[1].callable


def test_a_strategy_that_never_ends_is_stopped():
    agent = Agent(ScriptedModel([]), tools=[search], strategy=lambda _: Execute([Call("search", {"query": "a"})]))
    assert agent.run("Go.").status == "exhausted"


def test_strategy_files_are_short_and_import_no_io():
    for path in Path(strategies.__file__).parent.glob("*.py"):
        source = path.read_text("utf-8")
        imported = {a.name for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import) for a in node.names}
        assert imported <= {"functools", "json", "re"} and "await " not in source, path
        assert path.name == "prompts.py" or source.count("\n") <= 150, path


def test_a_plan_keeps_changes_in_order_and_an_answer_is_no_plan():
    done = []
    save = tool(lambda text: done.append(text), name="save")
    plan = '1. `search`({"query": "a"})\n2. save {"text": "#1"}\n3. save {"text": "last"}'
    answer = 'I ran:\n1. save {"text": "last"}'
    lines = [plan, '2. save {"text": "first"}\n3. save {"text": "last"}', f"Final Answer: {answer}"]
    run, model = scripted("plan-execute", lines, [search, save])
    assert (done, run.answer) == (["first", "last"], answer) and "failed" not in model.requests[2].messages[-1].text


def test_code_may_catch_many_errors():
    block = "```Python \nfor n in (0, 0, 0, 0, 1):\n try:\n  print(owner(n))\n except Exception:\n  pass\n```"
    assert scripted("code", [block, "Done."])[1].requests[1].messages[-1].text == "Output:\n{'name': 'owner 1'}"


def test_react_may_retry_an_error_and_must_go_beyond_a_thought():
    step = "Thought: ask\nAction: owner\nAction Input: 0"
    run, _ = scripted("react", ["Thought: I should look.", step, step, "**Final Answer:** Nobody."], on_answer=str)
    assert (len(run.calls), run.answer) == (2, "Nobody.")


@pytest.mark.parametrize(
    ("strategy", "step"), [("code", "```python\ntransfer_to_b()\n```"), ("plan-execute", "1. transfer_to_b {}")]
)
def test_a_text_strategy_can_hand_over(strategy, step):
    other = Agent(name="b", strategy="code")
    model = ScriptedModel([Reply(step), Reply("Final Answer: B here.")])
    assert Agent(model, strategy=strategy, handoffs=[other]).run("For B.").answer == "B here."


def test_docstore_works_on_a_folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "mill.md").write_text("# Mill\n" + "It grinds corn. " * 200 + "The wheel is oak.")
    find = load_tool("find_document", folder=tmp_path / "docs", embedding_model=None)
    actions = ["Search[mill]", "Lookup[wheel]", "Finish[Oak.]"]
    run, model = scripted("docstore", [f"Thought: next\nAction: {action}" for action in actions], [find])
    assert "oak" not in model.requests[1].messages[-1].text and run.calls[1].result == "(1 of 1) The wheel is oak."
