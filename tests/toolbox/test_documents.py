import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import onnx
import pytest
import tokenizers
from conftest import DOWNLOADS

from surehand import Agent, Call, File, ToolError, UsageError, load_tool
from surehand.models import ScriptedModel
from surehand.models.embedding.embedder import Embedder, embedder_for
from surehand.toolbox.documents import indexing, readers
from surehand.toolbox.documents.collection import collection_for
from surehand.toolbox.documents.readers.blocks import Block

FILES = {
    "handbook.md": "# Staff handbook\n## Leave\nStaff get 25 days of paid leave.\n## Parking\nCars park in yard B.",
    "设备/锅炉.txt": "锅炉每半年检\n修一次，由设备科负责。",
    "parts.csv": "Part,Price,Maker\nBX-1042,1500,Nordwerk\nBX-1043,90,Café Müller",
    "notes.txt": "See the staff handbook. The staff handbook is long. Policies change.",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (path := tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return tmp_path / "docs"


@pytest.fixture
def documents(folder):
    return load_tool("documents", folder=folder, embedding_model=None)


@pytest.fixture
def model(tmp_path):
    """An ONNX model for which "automobile" means "cars", and "vacation" means "leave"."""
    words = {"?": 0, "cars": 1, "automobile": 2, "leave": 3, "vacation": 4}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, unk_token="?"))
    tokenizer.normalizer = tokenizers.normalizers.Lowercase()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    table = np.array([[0.01, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]], np.float32)
    graph = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> g (int64[1, n] input_ids) => (float[1, n, 3] states)'
        "{ states = Gather(table, input_ids) }"
    )
    graph.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    (path := tmp_path / "model").mkdir()
    onnx.save(graph, path / "model.onnx")
    tokenizer.save(str(path / "tokenizer.json"))
    return path


@pytest.fixture
def reads(monkeypatch):
    names = []
    monkeypatch.setattr(indexing, "read", lambda path, name: names.append(name) or readers.read(path, name))
    return names


def sources(found):
    return [passage.source for passage in found.passages]


def restart():
    collection_for.cache_clear()
    embedder_for.cache_clear()


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("Where is the car parked?", 'handbook.md, section "Parking"'),
        ("锅炉多久检修？", "设备/锅炉.txt, lines 1-2"),
        ("炉", "设备/锅炉.txt, lines 1-2"),
        ("ｂｘ１０４２", "parts.csv, rows 1-3"),
        ("1,500", "parts.csv, rows 1-3"),
        ("muller", "parts.csv, rows 1-3"),
        ('policy" OR NEAR(* -terms:\0\ud800', "notes.txt, line 1"),
    ],
)
def test_keywords(documents, query, source):
    found = documents(query)
    assert sources(found)[0] == source
    assert found.for_model().startswith(f"[{source}]\n") and found.for_model().endswith("documents do not tell.")


def test_errors_say_what_to_do(documents, folder, monkeypatch):
    assert "Nothing was found" in documents("zeppelin").for_model()
    assert not documents("?!").passages
    with pytest.raises(ToolError, match="query is empty"):
        documents(" ")
    with pytest.raises(ToolError, match="SUREHAND_DOCUMENTS"):
        load_tool("retrieval")("leave")
    with pytest.raises(ToolError, match="no folder at"):
        load_tool("doc_parser", folder=folder / "absent")("leave")
    for option in ({"wait": -1}, {"embedding_model": "absent"}, {"top_k": 0}, {"only": []}, {"only": "../a"}):
        with pytest.raises(UsageError, match=next(iter(option))):
            load_tool("documents", **option)
    monkeypatch.setenv("SUREHAND_DOCUMENTS", str(folder))
    assert load_tool("keyword_search")("leave").passages
    monkeypatch.setenv("SUREHAND_HOME", str(folder / "notes.txt"))
    with pytest.raises(ToolError, match="SUREHAND_HOME"):
        documents("leave")


def test_only_changes_are_read_and_embedded(folder, model, reads, monkeypatch):
    documents = load_tool("documents", folder=folder, embedding_model=model)
    assert sources(documents("automobile")) == ['handbook.md, section "Parking"']
    restart()
    reads.clear()
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda *args: embedded.append(args[1]) or embed(*args))
    os.utime(folder / "parts.csv", (1, 1))
    (folder / "notes.txt").write_text("Cars wait here.")
    assert set(sources(documents("automobile"))) == {'handbook.md, section "Parking"', "notes.txt, line 1"}
    assert reads == ["notes.txt"] and embedded == ["ready", "notes\nCars wait here.", "automobile"]
    (folder / "handbook.md").unlink()
    assert not any("handbook" in source for source in sources(documents("automobile parking")))


def test_rare_and_common_words_in_a_large_index(folder, model, monkeypatch):
    monkeypatch.setattr("surehand.toolbox.documents.search._POSTINGS", 50)
    monkeypatch.setattr("surehand.toolbox.documents.index._BLOCK", 64)
    sections = [f"# Part {i}\n{'red' if i % 2 else 'green'} pump" for i in range(300)]
    (folder / "big.md").write_text("\n".join([*sections, "# Last\nred green pump", "# End\nvacation"]))
    documents = load_tool("documents", folder=folder, embedding_model=model)
    for query, section in {"pump 217": "Part 217", "green red": "Last", "vacation": "End"}.items():
        assert sources(documents(query))[0] == f'big.md, section "{section}"'
    assert len(documents("red zeppelin").passages) == 3
    both = sources(documents("automobile 217 and many other unknown words"))
    assert {'big.md, section "Part 217"', 'handbook.md, section "Parking"'} <= set(both)


@pytest.mark.parametrize("only", ["hr [1]", "hr [[]1]/", "hr [1]/cars.txt", "*/cars.*", ["absent", "hr [1]"]])
def test_only_narrows_the_search_before_it_ranks(folder, model, only):
    (folder / "hr [1]").mkdir()
    (folder / "hr [1]" / "cars.txt").write_text("Those with cars ask for a pass, and then take their leave.")
    (folder / "cars.md").write_text("\n".join(f"# Part {i}\ncars" for i in range(30)))
    (folder / "hr [1].doc").write_text("old")
    options = {"folder": folder, "embedding_model": model, "only": only}
    for query in ("cars", "automobile"):
        found = load_tool("documents", **options)(query)
        assert sources(found) == ["hr [1]/cars.txt, line 1"] and not found.skipped
    assert load_tool("find_document", **options)("cars").source == "hr [1]/cars.txt"


def test_top_k_and_a_filter_that_matches_nothing(folder):
    (folder / "big.md").write_text("\n".join(f"# Part {i}\npump" for i in range(30)))
    options = {"folder": folder, "embedding_model": None}
    assert [len(load_tool("documents", top_k=k, **options)("pump").passages) for k in (1, 20)] == [1, 20]
    with pytest.raises(ToolError, match="matches only='hand'"):
        load_tool("documents", only="hand", **options)("pump")


@pytest.mark.parametrize(
    ("query", "missing"),
    [
        ("price of BX-1042 from Nordwerk", []),
        ("price of BX-1044 from Sudwerk", ["Sudwerk", "BX-1044"]),
        ("BX-2000的价格", ["BX-2000"]),
        ("Staff Vacation Rules", []),
    ],
)
def test_the_model_learns_which_names_no_passage_has(documents, query, missing):
    found = documents(query)
    assert found.missing == missing and ("No passage mentions" in found.for_model()) == bool(missing)


def test_what_is_not_the_users_stays_out(folder, documents, tmp_path, monkeypatch):
    monkeypatch.setenv("SUREHAND_HOME", str(folder / "home"))
    File(b"zeppelin", name="upload.txt")
    for name in (tmp_path / "outside.txt", folder / ".hidden.txt", folder / "~$open.docx"):
        name.write_text("zeppelin")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "loop").symlink_to(folder)
    found = documents("zeppelin")
    assert not found.passages and found.skipped.keys() == {"link.txt", "loop"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_is_no_utf8(folder):
    (folder / os.fsdecode("飞艇.txt".encode("gbk"))).write_text("zeppelin")
    assert load_tool("find_document", folder=folder, embedding_model=None)("zeppelin").text == "zeppelin"


def test_attached_files_belong_to_their_conversation(documents):
    def ask(*files):
        agent = Agent(ScriptedModel([Call("documents", {"query": "staff leave"}), "See there."]), tools=[documents])
        return agent.run("Search for staff leave.", files=files).calls[0].result

    found = ask(File(b"Staff leave is now longer.", name="memo.txt"), File(b"PK", name="a.zip"))
    assert {"memo.txt, line 1", 'handbook.md, section "Leave"'} <= set(sources(found))
    assert list(found.skipped) == ["a.zip"]
    assert "memo.txt, line 1" not in sources(ask())


def test_slow_indexing_outlasts_the_call_and_the_agents_timeout(folder, monkeypatch):
    go = threading.Event()

    def slow(path):
        go.wait(30)
        yield Block("zeppelin")

    monkeypatch.setitem(readers.READERS, ".rst", slow)
    (folder / "slow.rst").write_text("x")
    hasty = load_tool("documents", folder=folder, embedding_model=None, wait=0.2)
    agent = Agent(ScriptedModel([Call("documents", {"query": "zeppelin"}), "No."]), tools=[hasty], tool_timeout=0.01)
    assert "still being read" in agent.run("Search for zeppelin.").calls[0].result.for_model()
    go.set()
    found = load_tool("documents", folder=folder, embedding_model=None, wait=None)("zeppelin")
    assert sources(found) == ["slow.rst"] and not found.note


def test_keywords_answer_while_embedding_goes_on(folder, model, monkeypatch):
    go, work = threading.Event(), indexing.embed_new
    monkeypatch.setattr("surehand.toolbox.documents.collection.embed_new", lambda *args: go.wait(30) and work(*args))
    load_tool("documents", folder=folder, embedding_model=model, wait=0)("parking")
    found = load_tool("documents", folder=folder, embedding_model=model)("parking")
    go.set()
    assert sources(found) == ['handbook.md, section "Parking"'] and "only by keywords" in found.note


ASK = """
import os, sys, surehand
from surehand.toolbox.documents import index
if sys.argv[3:]:
    finish = index.finish
    index.finish = lambda db, name, *rest: os._exit(9) if name == sys.argv[3] else finish(db, name, *rest)
found = surehand.load_tool("documents", folder=sys.argv[1], embedding_model=sys.argv[2] or None)("automobile")
print(found.passages[0].source)
"""


def count(home, table):
    [path] = home.glob("documents/folders/*/index.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_a_killed_process_is_resumed(folder, documents, reads, own_home):
    (folder / "big.md").write_text("\n".join(f"# Part {i}\npump" for i in range(300)))
    assert subprocess.run([sys.executable, "-c", ASK, folder, "", "big.md"], timeout=120).returncode == 9
    assert count(own_home, "passages") == 6 + 256
    assert sources(documents("part 299"))[0] == 'big.md, section "Part 299"'
    assert reads == ["big.md"] and count(own_home, "passages") == 6 + 300


def test_processes_and_threads_share_one_index(folder, model, own_home):
    for i in range(60):
        (folder / f"{i}.txt").write_text(f"pump {i}")
    others = [subprocess.Popen([sys.executable, "-c", ASK, folder, model], stdout=subprocess.PIPE) for _ in range(2)]
    documents = load_tool("documents", folder=folder, embedding_model=model)
    with ThreadPoolExecutor(4) as pool:
        answers = [sources(found)[0] for found in pool.map(documents, ["automobile"] * 8)]
    answers += [other.communicate(timeout=120)[0].decode().strip() for other in others]
    assert answers == ['handbook.md, section "Parking"'] * 10
    assert [count(own_home, table) for table in ("passages", "words", "vectors")] == [66] * 3


def test_a_damaged_or_deleted_index_is_rebuilt(documents, own_home):
    expected = documents("parking")
    next(own_home.glob("documents/folders/*/index.db")).write_bytes(b"not a database" * 100)
    assert documents("parking") == expected
    shutil.rmtree(own_home)
    assert documents("parking") == expected


def test_without_the_model_keywords_still_work(folder, serve, monkeypatch, caplog):
    hub = serve(lambda request: (403, {}))
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    documents = load_tool("documents", folder=folder)
    for _ in range(2):
        found = documents("parking")
        assert found.passages and "Only keywords were searched" in found.for_model()
    assert len(hub.requests) == 1 and caplog.text.count("HTTP 403") == 1


def test_find_document_prefers_a_name_or_title(folder):
    (folder / "b7.md").write_text("# Zeppelin\n" + "It flies slowly. " * 200 + "\n# End\nIt lands.")
    find = load_tool("find_document", folder=folder, embedding_model=None)
    for query, source in {"Staff handbook": "handbook.md", "锅炉": "设备/锅炉.txt", "Nordwerk": "parts.csv"}.items():
        assert find(query).source == source
    document = find("zeppelins")
    assert document.title == "Zeppelin" and document.text.endswith("End\nIt lands.")
    assert str(document) == document.for_model() and len(str(document)) < 600
    assert str(document).startswith("Zeppelin [b7.md]\nIt flies slowly.")
    with pytest.raises(ToolError, match="No document matches"):
        find("submarine")


@pytest.mark.real
def test_the_default_model_finds_meaning_across_languages(folder, monkeypatch):
    monkeypatch.setenv("SUREHAND_HOME", str(DOWNLOADS))
    documents = load_tool("documents", folder=folder, wait=None)
    try:
        for query, source in {
            "How much vacation do I have?": 'handbook.md, section "Leave"',
            "汽车停在哪里？": 'handbook.md, section "Parking"',
            "How often is the boiler serviced?": "设备/锅炉.txt, lines 1-2",
        }.items():
            found = documents(query)
            assert (sources(found)[:1], found.note) == ([source], "")
    finally:
        shutil.rmtree(DOWNLOADS / "documents", ignore_errors=True)
        restart()
