"""The names of this area."""

from ...bridges.registry import Alias, Listing
from ...core.tools import Exposure

_METHODS = ("get", "post", "put", "patch", "delete")
_EXPOSURES: dict[Exposure, tuple[str, ...]] = {
    "request": ("read_page", "scenexplain", *(f"http_{method}" for method in _METHODS)),
    "search": ("web_search", "wikipedia", "arxiv", "pubmed", "news", "podcasts"),
    "private": ("aws_lambda", "graphql"),
}


def _listing(name: str, target: str, *keys: str, extra: str = "", module: str = "") -> Listing:
    exposure = next((kind for kind, names in _EXPOSURES.items() if name in names), None)
    return Listing(
        name, f"surehand.toolbox.web.{target}", keys, extra, (module,) if module else (), "stand-in", exposure
    )


def _through(tool: str, provider: str, keys: tuple[str, ...], *names: str, retired: str = "") -> list[Alias]:
    return [Alias(name, tool, {"provider": provider}, keys, retired) for name in names]


_KEYLESS = "The keyless web_search stands in for it."

CATALOGUE: list[Listing | Alias] = [
    _listing("web_search", "search:make_web_search", extra="web", module="ddgs"),
    _listing("read_page", "pages:make_read_page", extra="web", module="trafilatura"),
    *(_listing(f"http_{method}", f"pages:make_{method}") for method in _METHODS),
    _listing("wikipedia", "wikipedia:make_wikipedia"),
    _listing("arxiv", "papers:make_arxiv"),
    _listing("pubmed", "papers:make_pubmed"),
    _listing("weather", "weather:make_weather"),
    _listing("wolfram_alpha", "lookups:make_wolfram_alpha", "WOLFRAM_ALPHA_APPID"),
    _listing("news", "lookups:make_news", "NEWS_API_KEY"),
    _listing("films", "lookups:make_films", "TMDB_BEARER_TOKEN|TMDB_API_KEY"),
    _listing("podcasts", "lookups:make_podcasts", "LISTEN_API_KEY"),
    _listing("scenexplain", "lookups:make_scenexplain", "SCENEX_API_KEY"),
    _listing("send_sms", "sms:make_send_sms", "TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", "TWILIO_FROM_NUMBER"),
    _listing("aws_lambda", "aws:make_aws_lambda", "SUREHAND_LAMBDA_FUNCTION", extra="aws", module="botocore"),
    _listing("graphql", "graphql:make_graphql", "GRAPHQL_ENDPOINT"),
    *(Alias(name, "web_search") for name in ("ddg-search", "WebBrowser", "BingBrowser")),
    *_through("web_search", "searxng", ("SEARX_HOST|SEARXNG_URL",), "searx-search", "searx-search-results-json"),
    *_through(
        "web_search", "serper", ("SERPER_API_KEY",), "google-serper", "google-serper-results-json", "GoogleSearch"
    ),
    *_through("web_search", "serpapi", ("SERPAPI_API_KEY",), "serpapi"),
    *_through(
        "web_search", "scholar", ("SERPAPI_API_KEY|SERP_API_KEY|SERPER_API_KEY",), "google-scholar", "GoogleScholar"
    ),
    *_through("web_search", "brave", ("BRAVE_SEARCH_API_KEY|BRAVE_API_KEY",), "brave-search"),
    *_through("web_search", "tavily", ("TAVILY_API_KEY",), "tavily-search"),
    *_through("web_search", "exa", ("EXA_API_KEY|METAPHOR_API_KEY",), "exa-search"),
    *_through(
        "web_search", "exa", ("EXA_API_KEY|METAPHOR_API_KEY",), "metaphor-search", retired="Metaphor is now Exa."
    ),
    *_through(
        "web_search",
        "dataforseo",
        ("DATAFORSEO_LOGIN", "DATAFORSEO_PASSWORD"),
        "dataforseo-api-search",
        "dataforseo-api-search-json",
    ),
    Alias("bing-search", "web_search", retired=f"The Bing Search API closed on 2025-08-11. {_KEYLESS}"),
    *(
        Alias(name, "web_search", retired=f"Google is retiring its Custom Search API (2027-01-01). {_KEYLESS}")
        for name in ("google-search", "google-search-results-json")
    ),
    Alias("web_extractor", "read_page"),
    Alias("requests", "http_get"),
    *(Alias(f"requests_{method}", f"http_{method}") for method in _METHODS),
    Alias("ArxivSearch", "arxiv"),
    Alias("pupmed", "pubmed"),
    Alias("open-meteo-api", "weather"),
    *_through("weather", "qweather", ("QWEATHER_API_KEY|WEATHER_API_KEY", "QWEATHER_API_HOST"), "qweather"),
    *_through("weather", "openweathermap", ("OPENWEATHERMAP_API_KEY",), "openweathermap-api"),
    *_through("weather", "amap", ("AMAP_TOKEN",), "amap_weather"),
    Alias("wolfram-alpha", "wolfram_alpha"),
    Alias("news-api", "news"),
    Alias("tmdb-api", "films"),
    Alias("podcast-api", "podcasts"),
    Alias("sceneXplain", "scenexplain"),
    Alias("twilio", "send_sms"),
    Alias("awslambda", "aws_lambda"),
]
