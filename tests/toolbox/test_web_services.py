"""Each provider through real HTTP, against a local stand-in."""

import base64
import json
import logging
import sys
import traceback
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote_plus

import pytest
from toolbox.test_web_http import silent, site  # noqa: F401

from surehand import Agent, Call, ToolError, UsageError, load_tool
from surehand.bridges.registry import Alias
from surehand.models import ScriptedModel
from surehand.toolbox.web.catalogue import CATALOGUE

# ruff: noqa: F811
KEY, QUERY = "k3y/0123456789.abcdef", "tides & 潮汐"
BASIC = "Basic " + base64.b64encode(f"me:{KEY}".encode()).decode()
HIT = {"title": "Tides", "url": "https://sea.test/", "snippet": "Moon & sun"}
NOW = {"celsius": 20, "sky": "rain", "humidity_percent": 69, "wind_kmh": 18}
DAY = {"2031-05-04": {"sky": "rain", "min_celsius": 1, "max_celsius": 7}}


@dataclass
class Case:
    replies: dict  # by path, in the order of the requests; a list gives its replies in turn
    result: object
    nothing: tuple
    env: dict = field(default_factory=dict)
    auth: tuple = ()  # the header or query parameter, and its value
    bad_key: tuple = (401, {"message": f"Bad key {KEY}"})
    limit: tuple = (429, {"message": f"Too many requests for {KEY}"})
    arguments: tuple = (QUERY,)
    nothing_words: str = "Nothing was found|No place"


def hit(url="url", snippet="content"):
    return {"title": "Tides", url: "https://sea.test/", snippet: "<strong>Moon</strong> &amp; sun"}


def task(code, result=None):
    return {"status_code": 20000, "tasks": [{"status_code": code, "status_message": "Said.", "result": result}]}


def value(number):
    return {"value": number}


def feed(entries=""):
    return f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title>{entries}</feed>'


SERPAPI = {"nothing": (200, {"error": "Google hasn't returned any results for this query."}), "auth": ("api_key", KEY)}
RAIN = {"weather": [{"description": "rain"}]}
MAY_4 = 1935619200
# fmt: off
CASES = {
    "searx-search": Case({"/search": {"results": [hit()]}}, [HIT], (200, {"results": []}), bad_key=(403, "<html>")),
    "google-serper": Case(
        {"/search": {"answerBox": {"answer": "Two"}, "organic": [hit("link", "snippet")]}},
        [{"title": "Answer", "snippet": "Two"}, HIT], (200, {"organic": []}), {"SERPER_API_KEY": KEY},
        ("X-API-KEY", KEY), (403, {"message": "Unauthorized."}), (400, {"message": "Not enough credits"})),
    "serpapi": Case({"/search.json": {"organic_results": [hit("link", "snippet")]}}, [HIT],
                    env={"SERPAPI_API_KEY": KEY}, **SERPAPI),
    "GoogleScholar": Case(
        {"/search.json": {"organic_results": [hit("link", "snippet") | {"inline_links": {"cited_by": {"total": 9}}}]}},
        [HIT | {"citations": 9}], env={"SERP_API_KEY": KEY}, **SERPAPI),
    "brave-search": Case(
        {"/res/v1/web/search": {"web": {"results": [hit(snippet="description")]}}}, [HIT], (200, {"type": "search"}),
        {"BRAVE_SEARCH_API_KEY": KEY}, ("X-Subscription-Token", KEY),
        (422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "Invalid."}})),
    "tavily-search": Case(
        {"/search": {"results": [hit()]}}, [HIT], (200, {"results": []}), {"TAVILY_API_KEY": KEY},
        ("Authorization", f"Bearer {KEY}"), (401, {"detail": {"error": "No."}}), (432, {"detail": {"error": "Used."}})),
    "metaphor-search": Case({"/search": {"results": [hit(snippet="text")]}}, [HIT], (200, {"results": []}),
                            {"METAPHOR_API_KEY": KEY}, ("x-api-key", KEY)),
    "dataforseo-api-search": Case(
        {"/v3/serp/google/organic/live/advanced":
            task(20000, [{"items": [{"type": "video"}, hit(snippet="description") | {"type": "organic"}]}])},
        [HIT], (200, task(40102)), {"DATAFORSEO_LOGIN": "me", "DATAFORSEO_PASSWORD": KEY}, ("Authorization", BASIC),
        (200, {"status_code": 40100, "tasks": None}), (200, task(40202))),
    "wikipedia": Case(
        {"/w/api.php": [{"query": {"search": [{"title": "Tide"}, {"title": "Moon"}]}},
                        {"query": {"pages": [{"title": "Tide", "extract": "Seas rise.\n\nMore.", "fullurl": "u"}]}}]},
        "Tide\nSeas rise.\nOther articles: Moon", (200, {"query": {"search": []}}), bad_key=(403, "Set a user-agent"),
        limit=(200, {"error": {"code": "ratelimited", "info": "Slow down."}})),
    "ArxivSearch": Case(
        {"/api/query": feed("<entry><id>u</id><title>On\n tides</title><summary>a &lt; b</summary><published>2031-05-04"
                            "T00:00:00Z</published>" + "<author><name>Li</name></author>" * 4 + "</entry>")},
        [{"title": "On tides", "authors": "Li, Li, Li et al.", "date": "2031-05-04", "url": "u", "abstract": "a < b"}],
        (200, feed()), arguments=("tides 潮汐",)),
    "pupmed": Case(
        {"/entrez/eutils/esearch.fcgi": {"esearchresult": {"idlist": ["7"]}},
         "/entrez/eutils/efetch.fcgi":
            "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><PubDate><Year>2031</Year>"
            "</PubDate><ArticleTitle>On <i>E. coli</i></ArticleTitle><Abstract><AbstractText>A.</AbstractText>"
            "<AbstractText>B.</AbstractText></Abstract><Author><LastName>Li</LastName><Initials>W</Initials></Author>"
            "</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"},
        [{"title": "On E. coli", "authors": "Li W", "date": "2031", "url": "https://pubmed.ncbi.nlm.nih.gov/7/",
          "abstract": "A. B."}],
        (200, {"esearchresult": {"idlist": []}}), {"NCBI_API_KEY": KEY}, ("api_key", KEY),
        (400, {"error": "API key invalid", "api-key": KEY}), (429, {"error": "API rate limit", "api-key": KEY})),
    "open-meteo-api": Case(
        {"/v1/search": {"results": [{"name": "Oslo", "latitude": 60, "longitude": 11}]},
         "/v1/forecast": {"current": {"temperature_2m": 20, "weather_code": 63, "relative_humidity_2m": 69,
                                      "wind_speed_10m": 18}}},
        {"place": "Oslo"} | NOW, (200, {}), limit=(429, {"error": True, "reason": "Daily limit."}),
        arguments=("Oslo",)),
    "qweather": Case(
        {"/geo/v2/city/lookup": {"code": "200", "location": [{"name": "朝阳", "lat": "39.917", "lon": "116.4"}]},
         "/weather/v1/current/39.92/116.40": {"condition": {"text": "rain"}, "temperature": value(20.01),
                                              "humidity": 0.69, "wind": {"speed": value(5)}},
         "/weather/v1/daily/39.92/116.40": {"days": [{"temperatureMin": value(1), "temperatureMax": value(7), "daytime":
            {"forecastStartTime": "2031-05-04T07:00+08:00", "condition": {"text": "rain"}}}]}},
        {"place": "朝阳"} | NOW | DAY, (400, {"error": {"status": 400, "title": "No Such Location"}}),
        {"WEATHER_API_KEY": KEY}, ("X-QW-Api-Key", KEY), (401, {"error": {"title": "Unauthorized"}}),
        (200, {"code": "429"}), ("朝阳", 1)),
    "openweathermap-api": Case(
        {"/geo/1.0/direct": [[{"name": "Oslo", "country": "NO", "lat": 60, "lon": 11}]],
         "/data/2.5/weather": RAIN | {"dt": MAY_4 - 9000, "main": {"temp": 20, "humidity": 69}, "wind": {"speed": 5}},
         "/data/2.5/forecast": {"city": {"timezone": 7200}, "list": [
             RAIN | {"dt": MAY_4 + hours * 3600, "main": {"temp_min": degrees, "temp_max": degrees}}
             for hours, degrees in [(-1, 1), (12, 7), (23, 30)]]}},
        {"place": "Oslo, NO"} | NOW | DAY, (200, []), {"OPENWEATHERMAP_API_KEY": KEY}, ("appid", KEY),
        arguments=("Oslo", 1)),
    "amap_weather": Case(
        {"/v3/geocode/geo": {"status": "1", "geocodes": [{"adcode": "110108"}]},
         "/v3/weather/weatherInfo": [
             {"status": "1", "lives": [{"city": "海淀区", "province": "北京", "temperature": "20", "weather": "雨",
                                        "humidity": "69"}]},
             {"status": "1", "forecasts": [{"casts": [{"date": "2031-05-04", "dayweather": "rain", "daytemp": "7",
                                                       "nighttemp": "1"}]}]}]},
        {"place": "海淀区, 北京", "celsius": 20, "sky": "雨", "humidity_percent": 69} | DAY,
        (200, {"status": "1", "geocodes": []}), {"AMAP_TOKEN": KEY}, ("key", KEY),
        (200, {"status": "0", "info": "INVALID_USER_KEY", "infocode": "10001"}),
        (200, {"status": "0", "info": "DAILY_QUERY_OVER_LIMIT", "infocode": "10003"}), ("海淀区", 1)),
    "wolfram-alpha": Case(
        {"/api/v1/llm-api": "Result:\n42\n\nimage: https://sea.test/plot.png"}, "Result:\n42",
        (501, "Could not understand. Try: tides"), {"WOLFRAM_ALPHA_APPID": KEY}, ("appid", KEY),
        (403, "Invalid appid")),
    "news-api": Case(
        {"/v2/everything": {"articles": [hit() | {"source": {"name": "Sea"}, "publishedAt": "2031-05-04T01:00:00Z"}]}},
        [{"title": "Tides", "source": "Sea", "date": "2031-05-04", "url": "https://sea.test/"}],
        (200, {"articles": []}), {"NEWS_API_KEY": KEY}, ("X-Api-Key", KEY)),
    "tmdb-api": Case(
        {"/3/search/multi": {"results": [
            {"media_type": "movie", "title": "Tides", "release_date": "", "vote_average": 7.26, "vote_count": 3},
            {"media_type": "person", "name": "Li", "known_for": [{"title": "A"}, {"name": "B"}]}]}},
        [{"title": "Tides", "type": "movie", "rating": 7.3}, {"title": "Li", "type": "person", "known_for": "A, B"}],
        (200, {"results": []}), {"TMDB_BEARER_TOKEN": KEY}, ("Authorization", f"Bearer {KEY}")),
    "podcast-api": Case(
        {"/api/v2/search": {"results": [{"title_original": "Tides", "podcast": {"title_original": "Sea"},
                                         "audio_length_sec": 600, "listennotes_url": "u"}]}},
        [{"title": "Tides", "podcast": "Sea", "minutes": 10, "url": "u"}], (200, {"results": []}),
        {"LISTEN_API_KEY": KEY}, ("X-ListenAPI-Key", KEY)),
    "sceneXplain": Case({"/v1/describe": {"result": [{"text": "A bay."}]}}, "A bay.", (200, {"result": []}),
                        {"SCENEX_API_KEY": KEY}, ("x-api-key", f"token {KEY}"), arguments=("https://sea.test/a.png",)),
    "twilio": Case(
        {"/2010-04-01/Accounts/me/Messages.json": {"sid": "SM1", "status": "queued"}},
        {"status": "queued", "id": "SM1"},
        (400, {"code": 21211, "message": "Invalid 'To' number"}),
        {"TWILIO_ACCOUNT_SID": "me", "TWILIO_AUTH_TOKEN": KEY, "TWILIO_FROM_NUMBER": "+15005550006"},
        ("Authorization", BASIC), arguments=("+15005550009", QUERY), nothing_words="Invalid 'To'"),
    "awslambda": Case(
        {"/2015-03-31/functions/f/invocations": {"statusCode": 200, "body": "done"}}, "done", (404, {"Message": "No."}),
        {"SUREHAND_LAMBDA_FUNCTION": "f", "AWS_REGION": "eu-west-1", "AWS_ACCESS_KEY_ID": "me",
         "AWS_SECRET_ACCESS_KEY": "s3cret", "AWS_SESSION_TOKEN": KEY},
        ("X-Amz-Security-Token", KEY), (403, {"message": "Expired"}), nothing_words="no such function"),
    "graphql": Case({"/": {"data": {"tides": 2}}}, {"tides": 2}, (200, {"errors": [{"message": "No field"}]}),
                    arguments=("{ tides }",), nothing_words="No field"),
}
# fmt: on
each_provider = pytest.mark.parametrize("name", CASES)


@pytest.fixture
def call(site, monkeypatch):
    def call(name, server, *arguments, **options):
        for variable, text in CASES[name].env.items():
            monkeypatch.setenv(variable, text)
        return load_tool(name, base_url=server.url, **options)(*arguments or CASES[name].arguments)

    return call


def working(site, name):
    replies = CASES[name].replies.values()
    return site(*[(200, body) for reply in replies for body in (reply if isinstance(reply, list) else [reply])])


@each_provider
def test_success(site, call, name, caplog):
    caplog.set_level(logging.DEBUG, "httpx")
    case, server = CASES[name], working(site, name)
    result = call(name, server)
    assert (str(result) if isinstance(case.result, str) else result) == case.result
    assert list(dict.fromkeys(request.route for request in server.requests)) == list(case.replies)
    first = server.requests[0]
    body = (
        json.dumps(json.loads(first.raw), ensure_ascii=False) if first.raw[:1] in (b"{", b"[") else first.raw.decode()
    )
    sent = [*first.query.values(), *dict(parse_qsl(body)).values()]
    assert case.arguments[0] in sent or f'"{case.arguments[0]}"' in body
    for request in server.requests if case.auth else ():
        assert (request.headers[case.auth[0]] or request.query[case.auth[0]]) == case.auth[1]
    assert KEY not in unquote_plus(caplog.text)


@each_provider
def test_nothing_found(site, call, name):
    server = site(CASES[name].nothing)
    with pytest.raises(ToolError, match=CASES[name].nothing_words):
        call(name, server)
    assert len(server.requests) == 1


@each_provider
@pytest.mark.parametrize(("reply", "words"), [("bad_key", "refused access"), ("limit", "limit is reached")])
def test_refusals_name_the_cause_and_hide_the_key(site, call, name, reply, words):
    server = site(getattr(CASES[name], reply))
    with pytest.raises(ToolError, match=words) as caught:
        call(name, server)
    assert not CASES[name].auth or KEY not in "".join(traceback.format_exception(caught.value))
    if reply == "bad_key" or load_tool(name).effects == "write":
        assert len(server.requests) == 1


@each_provider
def test_time_out(site, call, name):
    with pytest.raises(ToolError, match=r"timed out|no connection"):  # a busy machine may not connect in time
        call(name, site(silent), timeout=0.1)


@each_provider
def test_malformed_body(site, call, name):
    odd_shapes = [] if name in ("wolfram-alpha", "awslambda") else ['["x"]', "null"]  # any text or JSON is an answer
    deep = [] if name == "wolfram-alpha" else ['{"results": [{"tit', "[" * 5000]
    for body in ["<html>Sign in</html>", *odd_shapes, *deep]:
        with pytest.raises(ToolError, match=r"unavailable|incomplete"):
            call(name, site((200, body)))


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.env and name != "pupmed"])
def test_a_missing_key_is_named_on_the_call(site, name):
    server = site((200, {}))
    tool = load_tool(name, base_url=server.url)
    with pytest.raises(ToolError, match=next(iter(CASES[name].env))):
        tool(*CASES[name].arguments)
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "reply", "words"),
    [
        ("searx-search", (200, {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}), "bing: CAPTCHA"),
        ("serpapi", (200, {"error": "The search failed."}), "unavailable .The search failed"),
        ("qweather", (403, {"error": {"title": "Invalid Host"}}), "QWEATHER_API_HOST"),
        ("ArxivSearch", (200, feed("<entry><id>/api/errors#id</id><summary>bad id</summary></entry>")), "bad id"),
        ("ArxivSearch", (200, '<!DOCTYPE f [<!ENTITY a "b">]><feed>&a;</feed>'), "not XML"),
        ("awslambda", (200, {"errorMessage": "boom"}, {"X-Amz-Function-Error": "Unhandled"}), "boom.*taken effect"),
        ("awslambda", (200, {"statusCode": 422, "body": "no"}), "answered 422"),
        ("twilio", (503, ""), "may have taken effect"),
        ("twilio", (201, {"status": "failed", "error_code": 30008}), "30008"),
    ],
)
def test_each_service_has_its_own_ways_to_fail(site, call, name, reply, words):
    server = site(reply)
    with pytest.raises(ToolError, match=words):
        call(name, server)
    assert len(server.requests) == 1


@pytest.fixture(params=["every engine", "base_url"])
def keyless(request, site, monkeypatch):
    """The real library, with the stand-in as its only engine."""
    from ddgs.engines import ENGINES
    from ddgs.engines.duckduckgo import Duckduckgo

    def search(reply, **options):
        server = site(reply)
        monkeypatch.setattr(Duckduckgo, "search_url", server.url)
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": Duckduckgo})
        return load_tool("web_search", base_url=server.url if request.param == "base_url" else None, **options)(QUERY)

    return search


def test_keyless_search(keyless):
    page = '<html><div class="result__body"><h2>Tides</h2><a href="https://sea.test/">Moon &amp; sun</a></div></html>'
    assert keyless((200, page)) == [HIT]
    for reply in [(200, "<html></html>"), (403, ""), (429, ""), (200, "{")]:
        with pytest.raises(ToolError, match=r"Nothing was found.*refusing"):
            keyless(reply)
    with pytest.raises(ToolError, match="unavailable"):
        keyless(None)
    with pytest.raises(ToolError, match="timed out"):
        keyless(silent, timeout=0.2)


def test_wikipedia_keeps_the_whole_article_and_shows_its_opening(site):
    text = "水星" * 400 + "\n\n轨道\n八十八天。"
    server = site(
        (200, {"query": {"search": [{"title": "水星计划"}, {"title": "水星"}]}}),
        (200, {"query": {"pages": [{"title": "水星", "extract": text, "fullurl": "u"}]}}),
    )
    article = load_tool("wikipedia", base_url=server.url, contact="me@sea.test")("水星")
    assert (article.title, article.text, article.url) == ("水星", text, "u")
    assert article.for_model() == str(article) == f"水星\n{text[:299]}…\nOther articles: 水星计划"
    assert (server.requests[1].query["titles"], server.requests[1].query["variant"]) == ("水星", "zh-cn")
    assert "me@sea.test" in server.requests[0].headers["User-Agent"]


@pytest.mark.parametrize(
    ("query", "sent"),
    [("arXiv:1706.03762v2", ("id_list", "1706.03762v2")),
     ("https://arxiv.org/pdf/1706.03762", ("id_list", "1706.03762")),
     ('au:Li "BERT: tides (AND', ("search_query", "au:li bert tides and"))],
)  # fmt: skip
def test_arxiv_queries(site, call, query, sent):
    call("ArxivSearch", server := working(site, "ArxivSearch"), query)
    assert sent in server.requests[0].query.items()


def test_headlines_and_a_plain_tmdb_key(site, call):
    call("news-api", server := working(site, "news-api"), "", country="gb")
    assert (server.requests[0].route, server.requests[0].query["country"]) == ("/v2/top-headlines", "gb")
    call("tmdb-api", server := working(site, "tmdb-api"), api_key="abc123")
    assert (server.requests[0].query["api_key"], server.requests[0].headers["Authorization"]) == ("abc123", None)


def test_lambda_signs_what_it_sends(site, call):
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    call(
        "awslambda", server := working(site, "awslambda"), function_name="arn:aws:lambda:eu-west-1:1:function:f:$LATEST"
    )
    (got,) = server.requests
    headers = {name: got.headers[name] for name in ("Host", "X-Amz-Date", "X-Amz-Security-Token")}
    again = AWSRequest("POST", server.url + got.path, headers, got.raw)
    again.context["timestamp"] = headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials("me", "s3cret"), "lambda", "eu-west-1")
    assert got.headers["Authorization"].endswith(
        signer.signature(signer.string_to_sign(again, signer.canonical_request(again)), again)
    )


@pytest.mark.parametrize(
    "document",
    ["mutation { a }", "# {\rmutation M { a }", 'query { a(b: "{\\"") } mutation { a }',
     'fragment F on T { a(b: """ \\""" { " """) },mutation{...F}', "\ufeffsubscription { a }"],
)  # fmt: skip
def test_graphql_changes_nothing_unless_allowed(site, call, document):
    server = site((502, ""))
    with pytest.raises(ToolError, match="mutations=True"):
        call("graphql", server, document)
    with pytest.raises(ToolError, match="may have taken effect"):
        call("graphql", server, document, mutations=True)
    assert len(server.requests) == 1


def test_graphql_keeps_partial_data(site):
    server = site((200, {"data": {"mutation": 1, "b": None}, "errors": [{"message": "No b for s3cret"}]}))
    graphql = load_tool("graphql", graphql_endpoint=f"{server.url}/gql?v=2", custom_headers={"X-Token": "s3cret"})
    assert graphql("{ mutation b }") == {"data": {"mutation": 1, "b": None}, "error": "No b for [key]"}
    assert (server.requests[0].path, server.requests[0].headers["X-Token"]) == ("/gql?v=2", "s3cret")
    assert (graphql.approval, load_tool("graphql", mutations=True).approval) == (None, True)


def test_a_message_waits_for_approval(site):
    server = working(site, "twilio")
    sms = load_tool("twilio", account_sid="me", auth_token=KEY, from_number="+15005550006", base_url=server.url)
    with pytest.raises(ToolError, match="country code"):
        sms("5550009", "Hi")
    model = ScriptedModel([Call("send_sms", {"to": "+1 (500) 555-0009", "message": "a&To=+1"}), "Sent."])
    agent = Agent(model, tools=[sms])
    run = agent.run("Send a&To=+1 to +1 (500) 555-0009.")
    assert (run.status, server.requests) == ("paused", [])
    assert agent.resume(run, approve=True).status == "answered"
    form = dict(parse_qsl(server.requests[0].raw.decode()))
    assert form == {"To": "+15005550009", "From": "+15005550006", "Body": "a&To=+1"}


def test_every_name_loads_with_nothing_set_and_retired_ones_say_so(site, caplog):
    tools = {item.name: load_tool(item.name) for item in CATALOGUE}
    for item in CATALOGUE:
        tool = tools[item.name]
        assert tool.name == (item.tool if isinstance(item, Alias) else item.name)
        assert tool.description and tool.approval is (True if tool.effects == "write" else None)
    retired = {message.partition(":")[0] for message in caplog.messages}
    assert retired == {"bing-search", "google-search", "google-search-results-json", "metaphor-search"}


def test_other_frameworks_options(site, monkeypatch):
    server = site((200, {"results": [hit()] * 9, "organic": [hit("link", "snippet")]}))
    search = load_tool("searx-search-results-json", searx_host=server.url, engines=["a", "b"], num_results=2)
    assert (search("x"), server.requests[0].query["engines"]) == ([HIT] * 2, "a,b")
    monkeypatch.setenv("SERPER_URL", f"{server.url}/search")
    assert load_tool("WebBrowser", searcher_type="GoogleSearch", api_key=f"{KEY}\n")("x") == [HIT]
    assert (server.requests[1].route, server.requests[1].headers["X-API-KEY"]) == ("/search", KEY)
    described = load_tool(
        "awslambda", function_name="f", awslambda_tool_name="mail", awslambda_tool_description="Mail."
    )
    assert described.description == "mail: Mail."


def test_mistakes_are_named(site, monkeypatch):
    server = site((200, {}))
    for options, words in [
        ({"provider": "serpr"}, "'serper'"),
        ({"results": 0}, "1 to 50"),
        ({"result": 1}, "'results'"),
    ]:
        with pytest.raises(UsageError, match=words):
            load_tool("web_search", **options)
    with pytest.raises(ToolError, match="stray character"):
        load_tool("news", api_key="ab\ncd", base_url=server.url)()
    with pytest.raises(ToolError, match="too long"):
        load_tool("films", api_key="k", base_url=server.url)("x" * 100_000)
    with pytest.raises(ToolError, match="AWS_ACCESS_KEY_ID"):
        load_tool("aws_lambda", function_name="f", base_url=server.url)("x")
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    with pytest.raises(UsageError, match=r"surehand\[web\]"):
        load_tool("read_page", base_url=server.url)("/")
