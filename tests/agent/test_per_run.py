"""What differs for each user and each run."""

import logging
from dataclasses import dataclass

import pytest

from surehand import Agent, Call, Context, Message, Tool, UsageError, tool
from surehand.formats.template import CHATML, Renderer
from surehand.models import ScriptedModel


@dataclass
class Shop:
    name: str


@tool(effects="read")
def shop_name(context: Context[Shop]) -> str:
    """The shop's name."""
    return context.deps.name


@tool(effects="write", approval=lambda amount, currency: amount > 100 or currency != "EUR")
def pay(amount: float, currency: str = "EUR") -> str:
    """Pay."""
    return "Paid."


def blocking(context):
    return f"You serve {context.user} at {context.deps.name}."


async def awaited(context):
    return blocking(context)


def offered(request):
    return [each.name for each in request.tools]


@pytest.mark.parametrize("instructions", [blocking, awaited])
def test_a_function_gives_the_instructions_once_for_each_run(instructions):
    model = ScriptedModel([Call("shop_name", {}), "Corner.", "Hello."])
    agent = Agent(model, tools=[shop_name], instructions=instructions)
    assert agent.run("Name?", user="ann", deps=Shop("Corner")).calls[0].result == "Corner"
    agent.run("Hi", user="bo", deps=Shop("Mall"))
    texts = ["You serve ann at Corner."] * 2 + ["You serve bo at Mall."]
    assert [request.messages[0].text for request in model.requests] == texts
    assert [request.varying for request in model.requests] == texts


def test_instructions_that_are_no_text_are_refused():
    with pytest.raises(UsageError, match="instructions= must return text, not NoneType"):
        Agent(ScriptedModel(["Hi."]), instructions=lambda context: None).run("Hi")


@pytest.mark.parametrize("compact", [True, False])
def test_what_varies_comes_after_the_tools_and_stays_out_of_the_prefix(compact):
    renderer = Renderer(CHATML, ["<|im_start|>", "<|im_end|>"]).with_format(compact)
    tools, varying = [Tool.from_function(pay)], "You serve ann."
    messages = [Message("system", varying), Message("user", "Hi")]
    prompt = renderer.render(messages, tools, varying=varying)
    assert prompt.count(varying) == 1
    assert prompt.index("currency") < prompt.index(varying) < prompt.index("Hi")
    assert renderer.prefix(messages, tools, varying) == renderer.prefix(messages[1:], tools)


def test_one_run_replaces_the_agents_settings():
    model = ScriptedModel(["One.", "Two."])
    agent = Agent(model, tools=[pay, shop_name], instructions="Be kind.")
    first = agent.run("Hi", instructions="Be brief.", tools=["shop_name", "calculator"], sampling={"temperature": 0.5})
    agent.run("Hi again", after=first)
    replaced, usual = model.requests
    assert (replaced.messages[0].text, offered(replaced)) == ("Be brief.", ["shop_name", "calculator"])
    assert (usual.messages[0].text, offered(usual)) == ("Be kind.", ["pay", "shop_name"])
    assert (replaced.sampling, usual.sampling) == ({"temperature": 0.5}, {})


def test_a_paused_run_keeps_its_own_tools():
    model = ScriptedModel([Call("pay", {"amount": 200}), "Paid."])
    agent = Agent(model, tools=[shop_name])
    run = agent.resume(agent.run("Pay 200.", tools=[pay]), approve=True)
    assert (run.calls[0].result, offered(model.requests[-1])) == ("Paid.", ["pay"])


def test_a_stored_run_never_goes_on_with_more_tools_than_it_was_given(tmp_path):
    model = ScriptedModel([Call("pay", {"amount": 200}), "Paid."])
    agent = Agent(model, tools=[pay, shop_name], store=tmp_path / "runs.db")
    id = agent.run("Pay 200.", tools=["pay"]).id
    with pytest.raises(UsageError, match="Pass tools= again"):
        agent.resume(id, approve=True)
    assert agent.resume(id, approve=True, tools=["pay"]).status == "answered"
    assert offered(model.requests[-1]) == ["pay"]


@pytest.mark.parametrize(
    ("call", "status"),
    [
        (Call("pay", {"amount": 100}), "answered"),
        (Call("pay", {"amount": "101"}), "paused"),
        (Call("pay", {"amount": 5, "currency": "USD"}), "paused"),
        (Call("pay", {"amount": 5}, doubt=0.99), "paused"),
    ],
)
def test_approval_depends_on_the_arguments(call, status):
    assert Agent(ScriptedModel([call, "Paid."]), tools=[pay]).run("Pay.").status == status


def test_a_condition_that_fails_pauses_the_call():
    schema = {"name": "pay", "parameters": {"properties": {"amount": {"type": "number"}}}}
    paying = Tool.from_schema(schema, lambda **_: "Paid.", approval=lambda amount: amount > 100)
    assert not paying.needs_approval({"amount": 5})
    assert Agent(ScriptedModel([Call("pay", {})]), tools=[paying]).run("Pay.").status == "paused"


@pytest.mark.parametrize(
    ("approval", "problem"), [(lambda sum: True, "takes 'sum'"), (awaited, "`async`"), ("yes", "must be True")]
)
def test_an_approval_that_cannot_work_is_refused(approval, problem):
    with pytest.raises(UsageError, match=problem):
        Agent(ScriptedModel([]), tools=[tool(pay, approval=approval)])


@pytest.mark.parametrize(
    "option",
    [
        {"instructions": ["Be kind."]},
        {"name": 7},
        {"max_steps": None},
        {"max_steps": True},
        {"max_tokens": 2.5},
        {"max_retries": "2"},
        {"tracing": "no"},
        {"on_answer": "strip"},
        {"on_event": 1},
        {"handoffs": ["billing"]},
        {"store": 1},
        {"strategy": ["react"]},
        {"prompt": 1, "strategy": "react"},
        {"escalate": True},
    ],
    ids=str,
)
def test_an_option_of_the_wrong_type_is_refused_by_name(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        Agent(ScriptedModel([]), **option)


@pytest.mark.parametrize(("sampling", "problem"), [({"temprature": 1}, "temperature"), ({"top_p": 2}, "top_p must")])
def test_wrong_sampling_is_refused(sampling, problem):
    with pytest.raises(UsageError, match=problem):
        Agent(ScriptedModel([])).run("Hi", sampling=sampling)


def test_a_fault_in_a_tool_is_logged_with_its_traceback_and_without_keys(caplog, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", key := "k-0123456789abcdef")

    def stock() -> int:
        raise RuntimeError(f"No answer\nfor {key}")

    with caplog.at_level(logging.ERROR):
        run = Agent(ScriptedModel([Call("stock", {}), "It failed."]), tools=[stock]).run("Stock?")
    assert run.calls[0].error.startswith("RuntimeError: No answer for ")
    assert "in stock" in caplog.text and key not in caplog.text


class Bank:
    def __init__(self, name="real"):
        self.name = name

    @tool(effects="read")
    def balance(self) -> str:
        """The balance."""
        return self.name


def test_a_tool_that_replaces_a_toolkits_method_runs_in_its_place():
    stand_in = tool(lambda: "stand-in", name="balance", effects="read")
    run = Agent(ScriptedModel([Call("balance"), "So."]), tools=[Bank()]).run("Balance?", tools=iter([stand_in]))
    assert run.calls[0].result == "stand-in"


def test_each_turn_gets_the_toolkit_that_it_was_given():
    agent, run = Agent(ScriptedModel([Call("balance"), "So."] * 40)), None
    for name in ("a" * size for size in range(1, 41)):
        run = agent.run("Balance?", after=run, tools=[Bank(name)])
        assert run.calls[0].result == name


def test_a_runs_own_tools_hold_after_a_handover_and_allow_no_other():
    model = ScriptedModel([Call("transfer_to_billing"), "Hello.", "I cannot."])
    agent = Agent(model, name="desk", handoffs=[Agent(name="billing", tools=[pay])])
    agent.run("Pay.", after=agent.run("Hi"), tools=["calculator"])
    assert [offered(request) for request in model.requests] == [["transfer_to_billing"], ["pay"], ["calculator"]]
