"""How the policy reads the labels in a result, and where it turns when a search finds nothing."""

import pytest
from garden import PLANT, TOOLS, WATER, missing, seen, verdict

from surehand import Call, Tool, tool
from surehand.policy.catalogue import card
from surehand.policy.conditions import check_condition
from surehand.policy.leads import own_taker


def list_beds():
    """List the beds."""


def get_tray(tray_id: int):
    """Get a tray."""


@tool(effects="write")
def prune_plant(plant_id: str):
    """Prune a plant."""


MORE = [*TOOLS, *map(Tool.from_function, (list_beds, get_tray, prune_plant))]


def plant(result):
    return Call("get_plant", PLANT.arguments, result=result)


def fit(result, value):
    evidence = seen("Tell me about P-17", plant(result), tools=MORE)
    return evidence.best_fit(value, evidence.cards["get_tray"].parameters["tray_id"])


@pytest.mark.parametrize(("text", "fruitful"), [("0 hits for rose", False), ("10 hits for rose", True)])
def test_a_count_of_zero_is_an_empty_result(text, fruitful):
    assert bool(seen("Find a rose", Call("find_plant", {"name": "rose"}, result=text)).fruitful) is fruitful


def test_a_short_number_in_prose_is_a_key_only_under_a_tools_label():
    result = "Sown in tray 41 during week 12."
    assert fit(result, 41) and not fit(result, 12)


def test_a_telephone_number_is_no_key():
    assert fit({"slot": 5512}, 5512) and not fit({"extension": 5512}, 5512)
    assert not fit({"grower": "01632 960123"}, 960123)


def test_lines_that_end_in_a_key_are_items_of_a_list():
    evidence = seen("Which?", plant("Red rose (tray 41)\nWild rose (tray 42)"), tools=MORE)
    assert [evidence.clues_for(value)[0].record for value in (41, 42)] == [1, 2]


def test_a_bare_code_belongs_to_the_noun_before_info():
    schema = {"properties": {"code": {"type": "string"}}, "required": ["code"]}
    assert card(Tool("voucher_info", "", schema)).parameters["code"].subject == {"voucher"}


def test_a_plain_list_is_read_when_a_search_for_a_name_finds_nothing():
    search = Call("find_plant", {"name": "Sunny Corner"}, result=[])
    assert missing(seen("How dry is Sunny Corner?", search, tools=MORE)) == ["list_beds"]


def test_a_values_label_names_the_tool_that_takes_it():
    evidence = seen("Tell me about P-17", PLANT, tools=MORE)
    call = own_taker(evidence, "B-4")
    assert (call.name, call.arguments) == ("soil_moisture", {"bed_id": "B-4"})
    assert own_taker(evidence, 62) is None


@pytest.mark.parametrize(("state", "holds"), [("wilted", True), ("fresh", False)])
def test_a_condition_may_name_a_key_and_its_value(state, holds):
    evidence = seen("If the foliage wilted there, water P-17", plant({"bed_id": "B-4", "foliage": state}))
    assert (check_condition(evidence, "water") == "true") is holds


def test_another_change_is_no_substitute_for_one_that_failed():
    failed, prune = Call(WATER.name, WATER.arguments, error="The tap is shut"), Call("prune_plant", PLANT.arguments)
    assert verdict(seen("Help P-17 in B-4", tools=MORE), prune) is None
    assert verdict(seen("Help P-17 in B-4", failed, tools=MORE), prune) == "unrequested"
    assert verdict(seen("Water B-4 and prune P-17", failed, tools=MORE), prune) is None


def test_a_write_takes_no_name_as_its_key_while_a_search_is_untried():
    assert verdict(seen("Prune Iceberg", tools=MORE), Call("prune_plant", {"plant_id": "Iceberg"})) == "mistyped"
