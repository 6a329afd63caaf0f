"""One search tool over many providers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...core.tools import tool
from ...support.deadline import within
from ...support.errors import ToolError
from ...support.extras import require
from ...support.words import is_chinese
from .engines import ENGINES, Hits, Options, hits
from .fetch import TIMEOUT, configured_url
from .options import Text, also, check_count, choose, used_by
from .text import clip, some

_SEARCHER_TYPES = {  # Lagent's
    "DuckDuckGoSearch": "ddgs",
    "BingSearch": "ddgs",
    "GoogleSearch": "serper",
    "BraveSearch": "brave",
    "SearxngSearch": "searxng",
}
_RETIRED = ("google_api_key", "google_cse_id", "bing_subscription_key", "bing_search_url")


def _ddgs(query: str, count: int, extra: Options, base_url: str | None, seconds: float) -> Hits:
    """The library has its own HTTP client. It cannot tell an engine that refuses from one that finds nothing."""
    errors = require("ddgs.exceptions", "web")
    options = {"region": "cn-zh" if is_chinese(query) else "us-en"} | extra

    def search() -> Any:
        if not base_url:
            return require("ddgs", "web").DDGS().text(query, **{"max_results": count} | options)
        engine = require("ddgs.engines.duckduckgo", "web").Duckduckgo(timeout=5)
        engine.search_url = str(configured_url(base_url))
        return [vars(result) for result in engine.search(query, **options) or ()]

    try:
        found = within(seconds, search)
    except (TimeoutError, errors.TimeoutException):
        raise ToolError("The search timed out. Try again, or tell the user.") from None
    except errors.DDGSException as error:
        if "No results" not in str(error):
            raise ToolError("The search engines are unavailable. Tell the user to check the connection.") from None
        found = []
    if not (found := [result for result in found if result["href"]]):
        raise ToolError(f"Nothing was found for {clip(query, 80)!r}, or the engines are refusing. Try other words.")
    return hits(found, "href", "body")


def _provider(options: Mapping[str, Any]) -> str:
    name = options.get("provider") or options.get("searcher_type") or "ddgs"
    return _SEARCHER_TYPES.get(name, name)


@used_by(
    _provider,
    **dict.fromkeys(_RETIRED, ()),
    api_key=[name for name, (service, _) in ENGINES.items() if service.keys],
    api_login=["dataforseo"],
    api_password=["dataforseo"],
    serper_api_key=["serper"],
    serpapi_api_key=["serpapi", "scholar"],
    metaphor_api_key=["exa"],
    searx_host=["searxng"],
    engines=["ddgs", "searxng"],
)
@also(
    **dict.fromkeys(["serper_api_key", "serpapi_api_key", "metaphor_api_key", "api_password"], "api_key"),
    **dict.fromkeys(["num_results", "k", "topk"], "results"),
    **{name: name for name in _RETIRED},
    searx_host="base_url",
    searcher_type="provider",
)
def make_web_search(
    provider: str = "ddgs",
    results: int = 5,
    api_key: str | None = None,
    api_login: str | None = None,
    engines: Sequence[str] = (),
    params: Options | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., Hits]:
    provider = _SEARCHER_TYPES.get(provider, provider)
    engine = choose({"ddgs": None, **ENGINES}, provider)
    check_count(results)
    extra = dict(params or {})
    if engines:
        extra["engines" if engine else "backend"] = engines if isinstance(engines, str) else ",".join(engines)
    keys = (api_login, api_key) if provider == "dataforseo" else (api_key,)
    subject = "scholarly papers" if provider == "scholar" else "the web"

    @tool(effects="read", timeout=timeout, description=f"Search {subject}.")
    def web_search(query: Text) -> Hits:
        if not query.strip():
            raise ToolError("The query is empty. Give some words to search for.")
        if engine is None:
            return _ddgs(query, results, extra, base_url, timeout or TIMEOUT)[:results]
        service, search = engine
        with service.session(base_url, timeout, *keys) as api:
            return some(search(api, query, results, extra)[:results], query)

    return web_search
