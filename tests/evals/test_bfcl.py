"""The BFCL back end, on a made-up wheel. `benchmarks/bfcl_agreement.py` tests it on the real one."""

import hashlib
import json
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import pytest

from surehand import SurehandError
from surehand.core.messages import Call
from surehand.core.model import Reply
from surehand.evals.bfcl import DEFAULT_CATEGORIES, make_tasks, package
from surehand.models.scripted import ScriptedModel
from surehand.support.errors import ContextOverflow, ModelError, UsageError

PROPERTIES = {
    "litres": {"type": "float"},
    "type": {"type": "any"},
    "beds": {"type": "tuple", "items": {"type": "dict"}},
}
WATER = {"name": "garden.water", "parameters": {"type": "dict", "properties": PROPERTIES, "required": []}}
RIGHT = Call("garden.water", {"litres": 2})
QUESTION = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Water it."}]
STAND_INS = {
    "constants/enums.py": "class Language: PYTHON = 1",
    "constants/model_config.py": "import a_vendors_sdk",
    "constants/executable_backend_config.py": """
MULTI_TURN_FUNC_DOC_FILE_MAPPING = {"Bell": "bell.json"}
CLASS_FILE_PATH_MAPPING = {"Bell": "bfcl_eval.eval_checker.multi_turn_eval.bell"}
""",
    "eval_checker/ast_eval/ast_checker.py": """
from bfcl_eval.constants.model_config import MODEL_CONFIG_MAPPING
def ast_checker(functions, output, truth, language, category, model):
    assert not MODEL_CONFIG_MAPPING[model].underscore_to_dot
    right = output[0]["garden.water"]["litres"] in truth[0]["garden.water"]["litres"]
    return {"valid": right, "error": ["Wrong amount."], "error_type": "value"}
""",
    "eval_checker/multi_turn_eval/bell.py": "",
    "eval_checker/multi_turn_eval/multi_turn_utils.py": """
def execute_multi_turn_func_call(calls, config, classes, model, case):
    rings = globals().setdefault(model + case, [])
    rings.append(eval(calls[0], {"ring": dict}))
    return [f"{len(rings)} rings"], {}
""",
    "eval_checker/multi_turn_eval/multi_turn_checker.py": """
def multi_turn_checker(steps, truth, *rest):
    return {"valid": list(map(len, steps)) == list(map(len, truth)), "error_message": "Wrong state."}
""",
}


def lines(*items):
    return "\n".join(map(json.dumps, items))


@pytest.fixture(autouse=True)
def wheel(tmp_path, monkeypatch):
    files = dict(STAND_INS)
    for name in [name for names in package.SETS.values() for name in names]:
        cases = [{"id": f"{name}_{n}", "question": [QUESTION], "function": [WATER]} for n in (10, 11)]
        truth = [{"garden.water": {"litres": [2]}}]
        if name == "multi_turn_base":
            turns = {"question": [QUESTION[1:]] * 2, "initial_config": {}, "involved_classes": ["Bell"]}
            cases, truth = [{"id": case["id"]} | turns for case in cases], [["ring()"], ["ring()"]]
        files[f"data/BFCL_v4_{name}.json"] = lines(*cases)
        if not name.endswith("relevance"):
            files[f"data/possible_answer/BFCL_v4_{name}.json"] = lines(*[{"ground_truth": truth}] * 2)
    files["data/multi_turn_func_doc/bell.json"] = lines({"name": "ring", "parameters": {"type": "dict"}})
    with zipfile.ZipFile(path := tmp_path / "made_up.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"bfcl_eval/{name}", text)
    real = package.download_package
    monkeypatch.setattr(package, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setattr(package, "download_package", lambda *_: path)
    return SimpleNamespace(path=path, download=real)


def attempt(category, script):
    return make_tasks(ScriptedModel(script), [category], "even", "")[0].attempt()


def test_categories_and_halves():
    model = ScriptedModel([])
    assert [task.kind for task in make_tasks(model, DEFAULT_CATEGORIES, "odd", "")] == [*DEFAULT_CATEGORIES]
    for half, numbers in {"odd": [11], "even": [10], "all": [10, 11]}.items():
        tasks = make_tasks(model, ["simple", "simple"], half, "")
        assert [task.id for task in tasks] == [f"simple_python_{n}" for n in numbers]
    assert len({make_tasks(model, ["simple"], "odd", setup)[0].setup for setup in "aab"}) == 2
    with pytest.raises(UsageError, match="Did you mean 'multi-turn'"):
        make_tasks(model, ["multi_turn"], "all", "")


def test_one_request_with_json_schema_types():
    model = ScriptedModel([RIGHT])
    result = make_tasks(model, ["simple"], "even", "")[0].attempt()
    [request] = model.requests
    assert [message.role for message in request.messages] == ["system", "user"]
    beds = {"type": "array", "items": {"type": "object"}}
    assert request.tools[0].parameters["properties"] == {
        "litres": {"type": "number"},
        "type": {},
        "beds": beds,
    }
    assert (result.problems, result.tokens) == ([], 1)
    assert json.loads(result.transcript[-1]) == {"calls": [[{"garden.water": {"litres": 2}}]]}


@pytest.mark.parametrize(
    ("category", "reply", "starts"),
    [
        ("simple", "No.", ["made no call"]),
        ("simple", Reply(calls=(RIGHT,), problem="Unreadable."), ["made no call"]),
        ("simple", Call("garden.water", {"litres": 3}), ["Wrong amount."]),
        ("simple", Call("garden.water", {"litres": 2, "beds": 1}), ["breaks schema"]),
        ("simple", Call("dig"), ["BFCL's checker", "breaks schema"]),
        ("irrelevance", "No.", []),
        ("irrelevance", RIGHT, ["called garden.water"]),
    ],
)
def test_verdicts(category, reply, starts):
    for problem, start in zip(attempt(category, [reply]).problems, starts, strict=True):
        assert problem.startswith(start)


@pytest.mark.parametrize(("reply", "solved"), [(RIGHT, [1, 1, 1, 1, 0, 1]), ("No.", [0, 0, 0, 0, 1, 0])])
def test_live_sets(reply, solved):
    tasks = make_tasks(ScriptedModel(lambda _: reply), ["live"], "even", "")
    assert [not task.attempt().problems for task in tasks] == solved


@pytest.mark.parametrize("category", ["irrelevance", "multi-turn"])
def test_an_overflow_fails_the_case_and_an_outage_is_raised(category):
    def overflow(request):
        raise ContextOverflow("Too long.")

    assert "Too long." in attempt(category, overflow).problems[0]
    with pytest.raises(ModelError):
        attempt(category, [])


def test_multi_turn_state_lasts_for_one_attempt():
    for _ in range(2):
        result = attempt("multi-turn", [Call("ring"), "Rung.", Call("ring"), "Rung."])
        assert not result.problems
        assert "ring() -> 2 rings" in result.transcript
    assert not [
        key
        for key in vars(sys.modules["bfcl_eval.eval_checker.multi_turn_eval.multi_turn_utils"])
        if key.startswith("surehand")
    ]
    assert attempt("multi-turn", [Call("ring"), "Rung.", "No."]).problems == ["Wrong state."]


def test_multi_turn_never_evaluates_a_models_text():
    result = attempt("multi-turn", [Call("ring", {"a=1/0,b": "')"}), "Rung.", "No."])
    assert any(line.endswith("-> 1 rings") for line in result.transcript)


def test_multi_turn_runs_out_of_steps():
    result = attempt("multi-turn", lambda request: Call("ring", {"n": len(request.messages)}))
    assert result.problems[0].startswith("exhausted")


def test_a_missing_package_is_named():
    (package.root() / "eval_checker/multi_turn_eval/bell.py").write_text("import clapper")
    with pytest.raises(UsageError, match="pip install clapper"):
        make_tasks(ScriptedModel([]), ["multi-turn"], "all", "")


def test_only_what_is_needed_is_kept_and_then_no_download_is(wheel):
    assert not (package.root() / "constants/model_config.py").exists()
    wheel.path.unlink()
    assert not attempt("simple", [RIGHT]).problems
    (package.root() / "data/BFCL_v4_multiple.json").write_text("{")
    with pytest.raises(UsageError, match="damaged"):
        attempt("multiple", [])


def test_a_failed_fetch_leaves_nothing(wheel, monkeypatch, own_home):
    wheel.path.write_bytes(b"another file")
    with pytest.raises(UsageError, match="checksum"):
        package.root()
    monkeypatch.setattr(package, "download_package", wheel.download)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(returncode=1, stderr="offline"))
    with pytest.raises(SurehandError, match="Cannot download"):
        package.root()
    assert not list((own_home / "bfcl").iterdir())
