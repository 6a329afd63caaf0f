"""Wikipedia, through the MediaWiki action API. Its text is CC BY-SA."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...core.tools import tool
from ...support.errors import UsageError
from ...support.words import is_chinese
from .fetch import USER_AGENT
from .options import Text, also, check_count
from .service import Service, setting
from .text import clip, some

WIKIPEDIA = Service(
    "Wikipedia",
    "",
    status=lambda status, data: 429 if data["error"]["code"] == "ratelimited" else 400,
    advice={403: "Wikipedia refused access {why}. Tell the user to set SUREHAND_CONTACT to an email address."},
)


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    url: str
    others: tuple[str, ...] = ()  # titles that also match

    def for_model(self) -> str:
        opening = clip(self.text.strip().partition("\n")[0], 300 if is_chinese(self.title) else 600)
        return f"{self.title}\n{opening}" + (f"\nOther articles: {'; '.join(self.others)}" if self.others else "")

    __str__ = for_model


@also(lang="language", top_k_results="results")
def make_wikipedia(
    language: str | None = None,
    results: int = 4,
    contact: str | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
) -> Callable[..., Article]:
    check_count(results)
    if language and not re.fullmatch("[a-z]+(-[a-z]+)*", language):
        raise UsageError(f"language must be a Wikipedia's code, such as 'en' or 'zh', not {language!r}.")

    @tool(effects="read", timeout=timeout)
    def wikipedia(query: Text) -> Article:
        """Look up a person, place, thing or event on Wikipedia."""
        edition = language or ("zh" if is_chinese(query) else "en")
        service = replace(WIKIPEDIA, url=f"https://{edition}.wikipedia.org")
        if reach := setting(contact, "SUREHAND_CONTACT"):
            agent = f"{USER_AGENT} ({re.sub('[^ -z~]', '', reach)})"
            service = replace(service, headers={"User-Agent": agent})
        common = {"action": "query", "format": "json", "formatversion": 2}
        if edition == "zh":  # an article mixes both scripts until it is converted
            common["variant"] = "zh-cn"
        with service.session(base_url, timeout) as api:
            found = api.get("/w/api.php", **common, list="search", srsearch=query[:300], srlimit=results, srprop="")
            titles = some([hit["title"] for hit in found["query"]["search"]], query)
            best = next((title for title in titles if title.casefold() == query.strip().casefold()), titles[0])
            wanted = {"prop": "extracts|info", "explaintext": 1, "exsectionformat": "plain", "inprop": "url"}
            page = api.get("/w/api.php", **common, **wanted, titles=best, redirects=1)["query"]["pages"][0]
            others = tuple(title for title in titles if title != best)
            return Article(page["title"], page["extract"].strip(), page["fullurl"], others)

    return wikipedia
