"""What counts as a request for a change, as an apology, and as a name or code in a question."""

import pytest
from garden import PLANT, TOOLS, WATER, seen, verdict

from surehand import Call, Tool
from surehand.policy.answers import gives_up
from surehand.policy.opening import has_a_code
from surehand.policy.retries import by_name_alone
from surehand.policy.wishes import untried


@pytest.mark.parametrize(
    ("question", "refused"),
    [
        ("standing by P-17 and lost my notes, how tall did it get", True),
        ("I can't read the label of P-17. Where does it grow? The bed, please.", True),
        ("I saw P-17 wilt, give it a drink, how much did it take", False),
        ("I saw P-17 wilt so give it a drink. How much did it take?", False),
        ("I want P-17 soaked. How much did it take?", False),
        ("I saw P-17 wilt. Why is that? Soak it, please.", False),
    ],
)
def test_a_question_after_mere_statements_asks_for_no_change(question, refused):
    assert (verdict(seen(question, PLANT), WATER) == "unrequested") is refused


def test_reflection_offers_no_other_write_than_the_one_that_the_model_went_for():
    def offered(towards):
        step = Call(PLANT.name, PLANT.arguments, result=PLANT.result, towards=towards)
        evidence = seen("Give P-17 a drink", step, tools=[*TOOLS, Tool("uproot", "Remove a weed.", {})])
        return {own.tool.name for own in untried(evidence) if not own.reads}

    assert (offered(""), offered(WATER.name)) == ({WATER.name, "uproot"}, {WATER.name})


def test_a_search_is_narrowed_to_a_name_before_a_comma():
    evidence = seen(
        "How tall is Iceberg, the climber?", Call("find_plant", {"name": "Iceberg, the climber"}, result=[])
    )
    assert by_name_alone(evidence) == Call("find_plant", {"name": "Iceberg"})


def test_a_claim_to_have_no_access_is_an_apology():
    assert gives_up(seen("How tall is P-17?", PLANT), "I am a model and don't have access to your garden.")


def test_a_year_is_no_code():
    assert has_a_code(seen("How tall is P-17?")) and not has_a_code(seen("What grew best in 1976?"))


@pytest.mark.parametrize(("verb", "refused"), [("mark", True), ("open", False)])
def test_a_question_marks_no_item_that_a_result_led_to(verb, refused):
    schema = {"properties": {"bed_id": {"type": "string"}}, "required": ["bed_id"]}
    own = Tool(f"{verb}_bed", f"{verb.title()} a bed.", schema, effects="write")
    evidence = seen("Where is P-17?", PLANT, tools=[*TOOLS, own])
    assert (verdict(evidence, Call(own.name, {"bed_id": "B-4"})) == "unrequested") is refused
