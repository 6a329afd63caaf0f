import pytest

from surehand import Agent, Call, UsageError
from surehand.evals.cases import Case, read_cases
from surehand.evals.results import Attempt, Task, evaluate, read_results
from surehand.evals.suites import attempt
from surehand.evals.summary import summarise, wilson
from surehand.models import ScriptedModel


def case(**fields):
    return Case(id="a", ask="?", **fields)


def test_calls_are_paired_one_to_one():
    both = case(calls=[{"name": "f"}, {"name": "f", "arguments": {"city": "Oslo"}}], exactly=["f"])
    oslo, rome = Call("f", {"city": " OSLO"}), Call("f", {"city": "Rome"})
    assert both.problems([oslo, rome], "") == []
    assert len(both.problems([oslo], "")) == 1
    assert both.problems([oslo, rome, rome], "") == ['unwanted call f(city="Rome")']


def test_spare_calls():
    assert case(calls=[]).problems([Call("f")], "") == ["unwanted call f()"]
    assert [bool(case(calls=[{"name": "f"}]).problems([Call("f")] * n, "")) for n in (5, 6)] == [False, True]


def test_typography_is_ignored():
    assert case(answer=["a-1 isn't"], answer_not=["b"]).problems([], "A\u20111\u202fisn’t") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_case_files_as_people_save_them(tmp_path, encoding):
    (path := tmp_path / "c.jsonl").write_bytes(
        '\r\n{"id": 1, "ask": "北京天气", "answer": "晴"}\r\n\r\n'.encode(encoding)
    )
    assert [(c.id, c.ask, c.answer) for c in read_cases(path)] == [("1", ["北京天气"], ["晴"])]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "not JSON"),
        ('{"id": "b", "ask": "?", "anwser": []}', "Did you mean 'answer'"),
        ('{"id": "b", "ask": "?"}', "expects nothing"),
        ('{"id": "a", "ask": "?", "calls": []}', "twice"),
        ('{"id": "b", "ask": "?", "answer": ["("]}', "no regular expression"),
    ],
)
def test_bad_lines(tmp_path, line, words):
    (path := tmp_path / "c.jsonl").write_text('{"id": "a", "ask": "?", "calls": []}\n' + line)
    with pytest.raises(UsageError, match=f"line 2: .*{words}"):
        read_cases(path)


def test_resumes_after_a_cut_line_and_reruns_what_changed(tmp_path):
    ran = []

    def tasks(setup):
        return [
            Task(name, "k", lambda name=name: Attempt(ran.append(name) or []), setup if name == "a" else "")
            for name in "abc"
        ]

    list(evaluate(tasks("1"), tmp_path))
    path = tmp_path / "results.jsonl"
    path.write_bytes(path.read_bytes()[:-9])
    list(evaluate(tasks("2"), tmp_path))
    assert (ran, len(read_results(tmp_path))) == (list("abcac"), 4)


def test_version_1_results_open(tmp_path):
    line = '{"version": 1, "id": "%s", "kind": "%s", "group": "g", "fingerprint": "f", '
    line += '"problems": %s, "seconds": 2.0, "tokens": 5, "transcript": []}\n'
    (tmp_path / "results.jsonl").write_text(
        line % ("a", "chain", "[]") + line % ("b", "chain", '["x"]') + line % ("c", "chinese", "[]")
    )
    rows = [(row.kind, row.solved, row.cases, row.seconds_per_solved) for row in summarise(read_results(tmp_path))]
    assert rows[2:] == [("groups of rewordings", 0, 1, None), ("all but chinese", 1, 2, 4.0)]


def test_version_2_results_open(tmp_path):
    line = '{"version": 2, "id": "a", "kind": "k", "group": null, "fingerprint": "f", "problems": [], "seconds": 2.0, '
    line += '"tokens": 5, "transcript": [], "wrong_writes": 1, "right_pauses": 2, "wrong_pauses": 3}\n'
    (tmp_path / "results.jsonl").write_text(line)
    [result] = read_results(tmp_path)
    assert (result.wrong_writes, result.right_pauses, result.wrong_pauses, result.wrong_figure) == (1, 2, 3, False)


@pytest.mark.parametrize(
    ("answer", "is_wrong"), [("Bed 7 has 12.", False), ("Bed 7 has 13.", True), ("I cannot see bed 7.", False)]
)
def test_a_wrong_figure_is_one_that_the_question_lacks(answer, is_wrong):
    asked = Case(id="a", ask="How many roses has bed 7?", answer=["12"])
    assert attempt(Agent(ScriptedModel([answer])), asked).wrong_figure is is_wrong


def test_interval():
    assert wilson(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)
