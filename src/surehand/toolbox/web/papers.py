"""Papers from arXiv and PubMed."""

import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from ...core.tools import tool
from ...support.errors import ToolError
from .options import Text, also, check_count
from .service import Service
from .text import clip, filled, some

Papers = list[dict[str, Any]]
ARXIV = Service("arXiv", "https://export.arxiv.org", pause=3)
PUBMED = Service(
    "PubMed",
    "https://eutils.ncbi.nlm.nih.gov",
    ("NCBI_API_KEY",),
    key_optional=True,
    key_parameter="api_key",
    status=lambda status, data: (
        401 if data.get("error") == "API key invalid" else 502 if "ERROR" in data["esearchresult"] else None
    ),
    pause=0.34,
)
_ARXIV_ID = re.compile(
    r"(?:arxiv:|\S*arxiv\.org/\w+/)?(\d{4}\.\d{4,5}(?:v\d+)?|[a-z.-]+/\d{7}(?:v\d+)?)(?:\.pdf)?", re.I
)


def _text(node: Element, path: str) -> str:
    """With the text inside markup such as <i>, which findtext drops."""
    return " ".join("".join(found.itertext()) for found in node.iterfind(path)).strip()


def _paper(title: str, authors: list[str], date: str, url: str, abstract: str, chars: int) -> dict[str, Any]:
    names = ", ".join(authors[:3]) + (" et al." if authors[3:] else "")
    return filled(title=clip(title), authors=names, date=date, url=url, abstract=clip(abstract, chars))


@also(top_k_results="results", doc_content_chars_max="chars")
def make_arxiv(
    results: int = 3, chars: int = 400, base_url: str | None = None, timeout: float | None = None
) -> Callable[..., Papers]:
    check_count(results)

    @tool(effects="read", timeout=timeout)
    def arxiv(query: Text) -> Papers:
        """Find research papers on arXiv, by English keywords or by arXiv ID."""
        if named := _ARXIV_ID.fullmatch(query.strip()[:300]):
            wanted = {"id_list": named[1]}
        else:  # quotes, brackets and capital AND are its query syntax
            wanted = {
                "search_query": " ".join(
                    some(re.findall(r"(?:\b(?:ti|au|abs|cat):)?\w[\w.-]*", query[:300].lower()), query)
                )
            }
        with ARXIV.session(base_url, timeout) as api:
            feed = api.xml("/api/query", **wanted, max_results=results)
            if not feed.tag.endswith("}feed"):
                raise ValueError(feed.tag)
            papers = []
            for entry in feed.findall("{*}entry")[:results]:
                url, title, abstract = (_text(entry, "{*}" + name) for name in ("id", "title", "summary"))
                if "/api/errors" in url:
                    raise ToolError(f"arXiv rejected the query ({clip(abstract)}). Try plain keywords.")
                authors = [_text(author, "{*}name") for author in entry.iterfind("{*}author")]
                if title:  # an unknown ID can give an empty entry
                    date = _text(entry, "{*}published")[:10]
                    papers.append(_paper(title, authors, date, url, abstract, max(chars, 2000) if named else chars))
            return some(papers, query)

    return arxiv


@also(top_k_results="results", doc_content_chars_max="chars")
def make_pubmed(
    results: int = 3,
    chars: int = 400,
    api_key: str | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., Papers]:
    check_count(results)

    def read(record: Element, chars: int) -> dict[str, Any]:
        authors = [
            f"{_text(author, 'LastName')} {_text(author, 'Initials')}".strip() or _text(author, "CollectiveName")
            for author in record.iterfind(".//Author")
        ]
        title = _text(record, ".//ArticleTitle") or _text(record, ".//BookTitle")
        year = (_text(record, ".//PubDate/Year") or _text(record, ".//PubDate/MedlineDate"))[:4]
        url = f"https://pubmed.ncbi.nlm.nih.gov/{_text(record, '*/PMID')}/"
        return _paper(title, authors, year, url, _text(record, ".//Abstract/AbstractText"), chars)

    @tool(effects="read", timeout=timeout)
    def pubmed(query: Text) -> Papers:
        """Find medical and life-science papers on PubMed, by English keywords or by PMID."""
        with PUBMED.session(base_url, timeout, api_key) as api:
            common = {"db": "pubmed", "tool": "surehand"}
            wanted = {"term": query[:300], "retmax": results, "sort": "relevance", "retmode": "json"}
            ids = some(api.get("/entrez/eutils/esearch.fcgi", **common, **wanted)["esearchresult"]["idlist"], query)
            records = api.xml("/entrez/eutils/efetch.fcgi", **common, id=",".join(ids), retmode="xml")
            if records.tag != "PubmedArticleSet":
                raise ValueError(records.tag)
            return some([read(record, max(chars, 2000) if query.isdigit() else chars) for record in records], query)

    return pubmed
