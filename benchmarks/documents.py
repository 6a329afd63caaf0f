"""Index generated pages with the `documents` tool, and time queries on them.

    python benchmarks/documents.py [--pages 1000 10000] [--embed-seconds 45] [--pages-per-file 10]

A page has 400 English words or 600 Chinese characters. Of ten files, eight are PDF, one is Markdown, and one is
Chinese text. Each size runs in a process of its own. Needs reportlab. For 5,000 documents, use
`--pages 5000 --pages-per-file 1`. The figures named `first_` are of one question in a new process, once indexed.

Embedding stops after `--embed-seconds` (`inf` runs it all). Its total is then projected from its rate, and the other
passages get copies of the vectors made so far, so that queries search an index of full size.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
from pathlib import Path
from pydoc_data.topics import topics

import psutil

from surehand import load_tool
from surehand.models.embedding import embedder as embedding
from surehand.support.files import home
from surehand.toolbox.documents import collection, index

ENGLISH = re.findall(r"[a-z]{2,}", " ".join(topics.values()))  # words at their natural frequencies
CHINESE = re.findall("..", "公司员工设备检修合同付款客户项目计划预算审批会议报告安全仓库运输质量标准培训规定时间")
QUERIES = 100


def code(page: int) -> str:
    return f"KX-{700_000 + page}"


def generate(folder: Path, pages: int, per_file: int) -> None:
    from reportlab.pdfgen.canvas import Canvas

    rng = random.Random(0)

    def page(number: int, chinese: bool) -> str:
        words, gap, stop, count = (CHINESE, "", "。", 30) if chinese else (ENGLISH, " ", ". ", 40)
        return stop.join([f"Order {code(number)}", *(gap.join(rng.choices(words, k=10)) for _ in range(count))])

    for number, start in enumerate(range(0, pages, per_file)):
        texts = [page(i, number % 10 == 9) for i in range(start, min(start + per_file, pages))]
        (path := folder / f"shelf{number // 100}" / f"report{number}").parent.mkdir(parents=True, exist_ok=True)
        if number % 10 >= 8:
            sections = (f"## Part {i}\n{text}\n" for i, text in enumerate(texts))
            path.with_suffix(".md" if number % 10 == 8 else ".txt").write_text("\n".join(sections), "utf-8")
            continue
        canvas = Canvas(str(path.with_suffix(".pdf")))
        for text in texts:
            lines = canvas.beginText(40, 800)
            lines.setFont("Helvetica", 10)
            lines.textLines(textwrap.wrap(text, 100))
            canvas.drawText(lines)
            canvas.showPage()
        canvas.save()


def watch_memory() -> list[float]:
    peak, process = [0.0], psutil.Process()

    def watch() -> None:
        while True:
            peak[0] = max(peak[0], process.memory_info().rss / 1e6)
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    return peak


def measure(folder: Path, pages: int, seconds: float) -> dict[str, float]:
    peak, result = watch_memory(), {"pages": pages}
    embedder = embedding.embedder_for(embedding.DEFAULT, home().resolve())
    embedder.load()
    if not embedder.ready:
        sys.exit(embedder.problem)
    result["model_mb"] = peak[0]
    embed_new = collection.embed_new

    def timed(db, *rest):
        began = time.perf_counter()
        result["read_s"] = began - start

        def bounded(db, limit):
            return unembedded(db, limit) if time.perf_counter() < began + seconds else {}

        unembedded, index.unembedded = index.unembedded, bounded
        embed_new(db, *rest)
        index.unembedded = unembedded
        result["embed_s"] = time.perf_counter() - began
        ((total, done),) = db.execute("SELECT count(*), (SELECT count(*) FROM vectors) FROM passages")
        result.update(passages=total, embedded=done, projected_embed_s=result["embed_s"] * total / done)
        with db:
            db.execute(
                "INSERT INTO vectors SELECT passages.id, scale, bytes FROM passages "
                "JOIN vectors ON vectors.id = passages.id % ? + 1 WHERE passages.id > ?",
                (done, done),
            )

    collection.embed_new = timed
    documents, start = load_tool("documents", folder=folder, wait=None), time.perf_counter()
    cpu_start = time.process_time()
    documents("order")
    result["index_cpu_s"] = time.process_time() - cpu_start
    rng, times, cpu_times, right = random.Random(1), [], [], 0
    for i in range(QUERIES):
        wanted = code(rng.randrange(pages))
        english, chinese = " ".join(rng.choices(ENGLISH, k=10)), "".join(rng.choices(CHINESE, k=8))
        start = time.perf_counter()
        cpu_start = time.process_time()
        found = documents([f"What is order {wanted}?", english, f"订单 {wanted}", chinese][i % 4])
        times.append(1000 * (time.perf_counter() - start))
        cpu_times.append(1000 * (time.process_time() - cpu_start))
        right += i % 2 == 0 and any(wanted in passage.text for passage in found.passages)
    return result | {
        "peak_mb": peak[0],
        "index_mb": sum(path.stat().st_size for path in (home() / "documents").rglob("index.db*")) / 1e6,
        "query_median_ms": statistics.median(times),
        "query_p95_ms": statistics.quantiles(times, n=20)[-1],
        "query_max_ms": max(times),
        "query_median_cpu_ms": statistics.median(cpu_times),
        "query_max_cpu_ms": max(cpu_times),
        "codes_found_percent": 200 * right / QUERIES,
    }


def first_question(folder: Path) -> dict[str, float]:
    """It includes loading the model and the vectors."""
    peak = watch_memory()
    documents = load_tool("documents", folder=folder, wait=None)
    start = time.perf_counter()
    cpu_start = time.process_time()
    found = documents(f"What is order {code(0)}?")
    if found.note or code(0) not in found.passages[0].text:
        sys.exit(f"The search was incomplete or wrong. {found.note}")
    return {
        "first_ms": 1000 * (time.perf_counter() - start),
        "first_cpu_ms": 1000 * (time.process_time() - cpu_start),
        "first_peak_mb": peak[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--pages-per-file", type=int, default=10)
    parser.add_argument("--embed-seconds", type=float, default=45)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--first", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.folder:
        result = first_question(args.folder) if args.first else measure(args.folder, args.pages[0], args.embed_seconds)
        print(json.dumps({name: round(value, 1) for name, value in result.items()}))
        return
    embedding.Embedder(embedding.DEFAULT, home()).load()  # the download is not timed
    for pages in args.pages:
        with tempfile.TemporaryDirectory() as scratch:
            folder, own_home = Path(scratch, "pages"), Path(scratch, "home")
            generate(folder, pages, args.pages_per_file)
            shutil.copytree(home() / "embeddings", own_home / "embeddings")
            options = [f"--folder={folder}", f"--pages={pages}", f"--embed-seconds={args.embed_seconds}"]
            environment = os.environ | {"SUREHAND_HOME": str(own_home)}
            for step in ([], ["--first"]):
                subprocess.run([sys.executable, __file__, *options, *step], env=environment, check=True)


if __name__ == "__main__":
    main()
