"""The search providers. Each is a service, a request and the reading of its reply."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...support.errors import ToolError
from .service import Service, Session, message_in
from .text import clip, filled, plain

Hits = list[dict[str, Any]]
Options = dict[str, Any]


def hits(items: Any, url: str = "url", snippet: str = "content") -> Hits:
    return [
        filled(title=plain(item["title"] or "", 120), url=item.get(url), snippet=plain(item.get(snippet)))
        for item in items or ()
    ]


def _answer(box: Any) -> Hits:
    """Google's direct answer, which often saves the model a step."""
    text = isinstance(box, dict) and (box.get("answer") or box.get("result") or box.get("snippet"))
    return [filled(title="Answer", url=box.get("link"), snippet=plain(str(text)))] if text else []


SEARXNG = Service(
    "SearXNG",
    "",
    url_variables="SEARX_HOST|SEARXNG_URL",
    advice={403: "SearXNG refused access {why}. Tell the user to add json to search.formats in its settings.yml."},
)


def _searxng(api: Session, query: str, count: int, extra: Options) -> Hits:
    data = api.get("/search", **{"q": query, "format": "json"} | extra)
    if not data["results"] and (failed := data.get("unresponsive_engines")):
        raise ToolError(f"SearXNG's engines failed ({clip('; '.join(map(': '.join, failed)))}). Tell the user.")
    return hits(data["results"])


SERPER = Service(
    "Serper",
    "https://google.serper.dev",
    ("SERPER_API_KEY",),
    url_variables="SERPER_URL",
    headers={"X-API-KEY": "{key}"},
    status=lambda status, data: 402 if status == 400 and "credits" in message_in(data) else None,
)


def _serper(api: Session, query: str, count: int, extra: Options) -> Hits:
    data = api.post("/search", {"q": query, "num": count} | extra)
    return _answer(data.get("answerBox")) + hits(data["organic"], "link", "snippet")


SERPAPI = Service(
    "SerpAPI",
    "https://serpapi.com",
    ("SERPAPI_API_KEY",),
    key_parameter="api_key",
    status=lambda status, data: 502 if status == 200 and "any results" not in data["error"] else None,
)
SCHOLAR = replace(SERPAPI, keys=("SERPAPI_API_KEY|SERP_API_KEY|SERPER_API_KEY",))  # the last is Lagent's choice


def _serpapi(api: Session, query: str, count: int, extra: Options) -> Hits:
    data = api.get("/search.json", **{"q": query, "engine": "google"} | extra)
    return _answer(data.get("answer_box")) + hits(data.get("organic_results"), "link", "snippet")


def _scholar(api: Session, query: str, count: int, extra: Options) -> Hits:
    data = api.get("/search.json", **{"q": query, "engine": "google_scholar", "num": min(count, 20)} | extra)
    papers = data.get("organic_results") or []
    return [
        hit
        | filled(
            source=clip(paper.get("publication_info", {}).get("summary")),
            citations=paper.get("inline_links", {}).get("cited_by", {}).get("total"),
        )
        for hit, paper in zip(hits(papers, "link", "snippet"), papers, strict=True)
    ]


BRAVE = Service(
    "Brave Search",
    "https://api.search.brave.com",
    ("BRAVE_SEARCH_API_KEY|BRAVE_API_KEY",),
    headers={"X-Subscription-Token": "{key}", "Accept": "application/json"},
    status=lambda status, data: 401 if data["error"]["code"] == "SUBSCRIPTION_TOKEN_INVALID" else None,
)


def _brave(api: Session, query: str, count: int, extra: Options) -> Hits:
    data = api.get("/res/v1/web/search", **{"q": query, "count": min(count, 20)} | extra)
    return hits(data.get("web", {}).get("results"), snippet="description")


TAVILY = Service(
    "Tavily",
    "https://api.tavily.com",
    ("TAVILY_API_KEY",),
    headers={"Authorization": "Bearer {key}"},
    status=lambda status, data: 402 if status in (432, 433) else None,
)


def _tavily(api: Session, query: str, count: int, extra: Options) -> Hits:
    return hits(api.post("/search", {"query": query, "max_results": min(count, 20)} | extra)["results"])


EXA = Service("Exa", "https://api.exa.ai", ("EXA_API_KEY|METAPHOR_API_KEY",), headers={"x-api-key": "{key}"})


def _exa(api: Session, query: str, count: int, extra: Options) -> Hits:
    body = {"query": query, "numResults": count, "contents": {"text": {"maxCharacters": 400}}}
    return hits(api.post("/search", body | extra)["results"], snippet="text")


def _dataforseo_status(status: int, data: Any) -> int:
    """Nearly every reply is a 200, with one code for the call and another for its task."""
    code = (data.get("tasks") or [data])[0]["status_code"]
    known = {20000: 200, 40102: 200, 40100: 401, 40104: 401, 40200: 402, 40210: 402, 40202: 429, 40101: 502}
    return known.get(code, 400 if code < 50000 else 502)


DATAFORSEO = Service(
    "DataForSEO",
    "https://api.dataforseo.com",
    ("DATAFORSEO_LOGIN", "DATAFORSEO_PASSWORD"),
    headers={"Authorization": "Basic {basic}"},
    status=_dataforseo_status,
)


def _dataforseo(api: Session, query: str, count: int, extra: Options) -> Hits:
    keyword = query.replace("%", "%25").replace("+", "%2B")  # it decodes both
    task = {"keyword": keyword, "location_name": "United States", "language_code": "en", "depth": max(count, 10)}
    pages = api.post("/v3/serp/google/organic/live/advanced", [task | extra])["tasks"][0]["result"] or ()
    organic = [item for page in pages for item in page["items"] or () if item["type"] == "organic"]
    return hits(organic, snippet="description")


ENGINES: dict[str, tuple[Service, Callable[[Session, str, int, Options], Hits]]] = {
    "searxng": (SEARXNG, _searxng),
    "serper": (SERPER, _serper),
    "serpapi": (SERPAPI, _serpapi),
    "scholar": (SCHOLAR, _scholar),
    "brave": (BRAVE, _brave),
    "tavily": (TAVILY, _tavily),
    "exa": (EXA, _exa),
    "dataforseo": (DATAFORSEO, _dataforseo),
}
