"""Services that only answer: Wolfram Alpha, news, films, podcasts and SceneXplain."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...core.tools import tool
from ...support.errors import ToolError
from ...support.words import is_chinese
from .fetch import web_url
from .options import Text, also, check_count
from .service import Service, setting
from .text import clip, filled, plain, some

Items = list[dict[str, Any]]
WOLFRAM = Service(
    "Wolfram Alpha",
    "https://www.wolframalpha.com",
    ("WOLFRAM_ALPHA_APPID",),
    key_parameter="appid",
    advice={501: "Nothing was found {why}. Ask again in a few simple English words."},
)
NEWS = Service("NewsAPI", "https://newsapi.org", ("NEWS_API_KEY",), headers={"X-Api-Key": "{key}"})
TMDB = Service(
    "TMDB", "https://api.themoviedb.org", ("TMDB_BEARER_TOKEN|TMDB_API_KEY",), headers={"Authorization": "Bearer {key}"}
)
PODCASTS = Service(
    "Listen Notes", "https://listen-api.listennotes.com", ("LISTEN_API_KEY",), headers={"X-ListenAPI-Key": "{key}"}
)
SCENEX = Service("SceneXplain", "https://api.scenex.jina.ai", ("SCENEX_API_KEY",), headers={"x-api-key": "token {key}"})


@also(wolfram_alpha_appid="api_key")
def make_wolfram_alpha(
    api_key: str | None = None, chars: int = 1000, base_url: str | None = None, timeout: float | None = None
) -> Callable[..., str]:
    @tool(effects="read", timeout=timeout)
    def wolfram_alpha(query: Text) -> str:
        """Ask Wolfram Alpha a short English question on maths, science, units or dates."""
        with WOLFRAM.session(base_url, timeout, api_key) as api:
            text = api.text(api.send(api.request("GET", "/api/v1/llm-api", {"input": query, "maxchars": chars})))
            if not text.strip() or text.lstrip().startswith("<"):
                raise ValueError("not an answer")
        noise = ("image: ", "Wolfram Language code: ")
        return "\n".join(line for line in text.splitlines() if line.strip() and not line.startswith(noise))[:chars]

    return wolfram_alpha


@also(news_api_key="api_key")
def make_news(
    api_key: str | None = None,
    results: int = 5,
    country: str = "us",
    base_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., Items]:
    check_count(results)

    @tool(effects="read", timeout=timeout)
    def news(topic: str = "") -> Items:
        """Get recent news on a topic, or the top headlines."""
        with NEWS.session(base_url, timeout, api_key) as api:
            if topic.strip():
                data = api.get("/v2/everything", q=topic[:500], sortBy="publishedAt", pageSize=results)
            else:
                data = api.get("/v2/top-headlines", country=country, pageSize=results)
            found = [
                filled(
                    title=plain(article["title"]),
                    source=article["source"]["name"],
                    date=article["publishedAt"][:10],
                    url=article["url"],
                    summary=plain(article.get("description")),
                )
                for article in data["articles"][:results]
                if article["title"] != "[Removed]"
            ]
            return some(found, topic or country)

    return news


def _film(item: dict[str, Any]) -> dict[str, Any]:
    return filled(
        title=item.get("title") or item["name"],
        type=item["media_type"],
        released=item.get("release_date") or item.get("first_air_date"),
        rating=round(item["vote_average"], 1) if item.get("vote_count") else None,
        summary=clip(item.get("overview")),
        known_for=", ".join(work.get("title") or work["name"] for work in item.get("known_for", ())),
    )


@also(tmdb_bearer_token="api_key")
def make_films(
    api_key: str | None = None, results: int = 3, base_url: str | None = None, timeout: float | None = None
) -> Callable[..., Items]:
    check_count(results)

    @tool(effects="read", timeout=timeout)
    def films(name: Text) -> Items:
        """Look up a film, TV series or actor by name."""
        token = "." in setting(api_key, TMDB.keys[0])  # an access token is a JWT; a plain key goes in the query
        service = TMDB if token else replace(TMDB, headers={}, key_parameter="api_key")
        with service.session(base_url, timeout, api_key) as api:
            data = api.get("/3/search/multi", query=name, language="zh-CN" if is_chinese(name) else "en-US")
            return some(list(map(_film, data["results"][:results])), name)

    return films


@also(listen_api_key="api_key")
def make_podcasts(
    api_key: str | None = None, results: int = 3, base_url: str | None = None, timeout: float | None = None
) -> Callable[..., Items]:
    check_count(results)

    @tool(effects="read", timeout=timeout)
    def podcasts(query: Text) -> Items:
        """Find podcast episodes on a topic."""
        with PODCASTS.session(base_url, timeout, api_key) as api:
            found = [
                filled(
                    title=plain(episode["title_original"]),
                    podcast=plain(episode["podcast"]["title_original"]),
                    minutes=round((episode.get("audio_length_sec") or 0) / 60) or None,
                    url=episode["listennotes_url"],
                    summary=plain(episode.get("description_original")),
                )
                for episode in api.get("/api/v2/search", q=query, type="episode", page_size=min(results, 10))["results"]
            ]
            return some(found[:results], query)

    return podcasts


@also(scenex_api_key="api_key", scenex_api_url="base_url")
def make_scenexplain(
    api_key: str | None = None, language: str = "en", base_url: str | None = None, timeout: float | None = 90
) -> Callable[..., str]:
    @tool(effects="read", timeout=timeout)
    def scenexplain(url: Text) -> str:
        """Describe the picture at a web address."""
        with SCENEX.session(base_url, timeout, api_key) as api:
            job = {"image": str(web_url(url.strip())), "algorithm": "Ember", "languages": [language]}
            described = api.post("/v1/describe", {"data": [job]})["result"]
            if not described or not described[0]["text"]:
                raise ToolError("Nothing was found in the picture. Check that its address is public.")
            return clip(described[0]["text"], 1500)

    return scenexplain
