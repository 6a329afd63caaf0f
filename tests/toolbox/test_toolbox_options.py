"""No option is taken and then ignored, and each built-in says what it can leak."""

import pytest

from surehand import UsageError, load_tool


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("google-search", {"google_api_key": "k"}, "use api_key with a provider"),
        ("bing-search", {"bing_search_url": "http://localhost"}, "retired"),
        ("web_search", {"api_key": "k"}, "provider='serper'"),
        ("web_search", {"provider": "brave", "serper_api_key": "k"}, "provider='serper'"),
        ("web_search", {"provider": "brave", "engines": ["a"]}, "provider='searxng'"),
        ("web_search", {"api_login": "me"}, "provider='dataforseo'"),
        ("web_search", {"results": 2, "k": 3}, "only results"),
        ("weather", {"api_key": "k"}, "provider='qweather'"),
        ("weather", {"provider": "amap", "forecast_url": "http://localhost"}, "provider='open-meteo'"),
        ("human", {"ask": input, "pause": True}, "never called"),
        ("vqa", {"api_key": "k"}, "api_key is not used"),
        ("text_to_image", {"model": "http://localhost:1/v1", "seed": 1}, "seed is not used"),
    ],
)
def test_an_unused_option_is_an_error(name, options, words):
    with pytest.raises(UsageError, match=words):
        load_tool(name, **options)


def test_exposures():
    for name in ("read_page", "http_get", "http_post", "scenexplain"):
        tool = load_tool(name)
        assert (tool.exposure, "url" in tool.parameters["properties"]) == ("request", True)
        assert tool.approval is not False
    for name in ("read_file", "search_files", "sql", "documents", "graphql", "aws_lambda"):
        tool = load_tool(name)
        assert tool.exposure == "private" and tool.approval is not False
