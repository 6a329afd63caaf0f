"""The web chat in Chromium, against a real server with a scripted model."""

import asyncio
import io
import json
import re
import shutil
import socket
import sqlite3
import threading
import wave
from contextlib import closing
from dataclasses import replace
from datetime import date
from decimal import Decimal
from importlib.resources import files
from typing import Annotated, Literal

import PIL.Image
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from pydantic import BaseModel, Field
from serving import obey, until

from surehand import Agent, Audio, Call, Image, ModelError, ToolError, load_tool, tool
from surehand.models import ScriptedModel
from surehand.server import Limits, Offer, create_app
from surehand.store import Store
from surehand.store.tokens import Tokens

PAGE = files("surehand") / "server" / "page"
MARKUP = "<img src=x onerror=\"document.title='hit'\"><script>document.title='hit'</script><b>bold</b>"
UNNAMED = r"(?m)^ *- (button|textbox|combobox|searchbox|link|checkbox|img)(:|$| \[)"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=20_000)


class Server:
    """It can stop, and start again on the same port and store."""

    def __init__(self, offer, **options):
        self.offer, self.options, self.port = offer, options, 0
        self.start()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/"
        app = create_app(self.offer, **self.options)
        self.server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0))
        self.thread = threading.Thread(target=self.server.run, args=([listener],), daemon=True)
        self.thread.start()

    def stop(self):
        self.server.should_exit = True
        self.thread.join()


class Stalling(ScriptedModel):
    """Waits at the word WAIT until `gate` is set. It does so at PAUSE too, and leaves that word out."""

    def __init__(self, script):
        super().__init__(script)
        self.gate = threading.Event()

    async def generate(self, request):
        async for piece in super().generate(request):
            while piece in (" WAIT", " PAUSE") and not self.gate.is_set():
                await asyncio.sleep(0.01)
            if isinstance(piece, str):
                yield piece.replace(" PAUSE", "")
            else:
                yield replace(piece, text=piece.text.replace(" PAUSE", ""))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "These tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Serve an agent and open its page. A script error, a breach of the CSP or a foreign request fails the test."""
    opened, faults = [], []

    def start(offer, *, view=None, **options):
        server = Server(offer, **{"store": tmp_path / "runs.db"} | options)
        context = browser.new_context(**{"viewport": {"width": 1360, "height": 800}, "locale": "en-GB"} | (view or {}))
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        page = context.new_page()
        opened.append((context, server))
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((server.url, "data:")) or faults.append(request.url))
        page.server = server
        page.goto(server.url)
        expect(page.locator("#summary b, dialog")).to_be_visible()
        return page

    yield start
    for context, server in opened:
        context.close()
        server.stop()
    assert not faults


def ask(page, question):
    page.locator("#message").fill(question)
    page.locator("#message").press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def click_again(page, name):
    """The second half of a double click, on the button that has this name by now."""
    page.get_by_role("button", name=name, exact=True).hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def tap_on_sight(page, selector):
    """The second half of a double tap, which is not marked as one, as soon as the button is there."""
    page.evaluate(
        """selector => new MutationObserver((_, observer) => {
          const button = document.querySelector(selector);
          if (button) observer.disconnect();
          button?.click();
        }).observe(document.body, { subtree: true, childList: true, attributes: true })""",
        selector,
    )


def lose_response(page, pattern):
    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)


def sign_in(page, secret):
    page.get_by_label("Token", exact=True).fill(secret)
    press(page, "Sign in")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#summary b")).to_be_visible()


def converse(page, *questions):
    """With a model that `obey`s."""
    for question in questions:
        turns = page.locator(".turn:has(.actions)")
        before = turns.count()
        ask(page, question)
        expect(turns).to_have_count(before + 1)  # the answer before may hold the same words
        expect(answer(page)).to_contain_text(question)


def answer(page):
    """The last answer, once its run has ended."""
    return page.locator(".turn:last-child:has(.actions) > .prose")


def picture():
    PIL.Image.new("RGB", (40, 30), "teal").save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@tool(effects="read")
def find_train(city: str) -> dict:
    """Find the train to a city."""
    return {"train": "IC204"}


@tool(effects="read")
def seats(train: str) -> int:
    """Count the free seats on a train."""
    return 12


def payments(made):
    @tool(approval=True)
    def pay(account: int, euros: Annotated[float, Field(multiple_of=5)], memo: str = "none") -> str:
        """Pay into an account."""
        made.append((account, euros, memo))
        return "Paid."

    return pay


def test_a_conversation_with_calls_marks_copying_and_history(visit, tmp_path):
    script = [Call("find_train", {"city": "Ghent"}), Call("seats", {"train": "IC204"}), "**12** seats.", "Welcome."]
    model = ScriptedModel(script)
    page = visit(Agent(model, tools=[find_train, seats]))
    ask(page, "Any seats to Ghent?")
    expect(answer(page).locator("strong")).to_have_text("12")
    first, second = page.locator(".call").all()
    first.locator("summary").click()
    second.locator("summary").press("Enter")
    expect(first.locator("dd")).to_have_text("Ghentfrom you")
    expect(second.get_by_text("from find_train")).to_be_visible()
    expect(second.locator("pre")).to_have_text("12")
    expect(second.locator(".state")).to_have_text(re.compile(r"[\d.]+ m?s"))

    press(page, "Copy the answer")
    expect(page.locator("#announcer")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "**12** seats."
    press(page, "Good answer")
    expect(page.get_by_label("Good answer")).to_have_attribute("aria-pressed", "true")
    assert [run.mark for run in Store(tmp_path / "runs.db").runs()] == ["good"]

    ask(page, "Thanks")
    expect(answer(page)).to_have_text("Welcome.")
    assert model.requests[-1].messages[0].text == "Any seats to Ghent?"
    press(page, "New chat")
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("link", name="Any seats to Ghent?").click()
    expect(page.locator(".prose")).to_have_text(["12 seats.", "Welcome."])
    expect(page.get_by_label("Good answer").first).to_have_attribute("aria-pressed", "true")
    assert not re.search(UNNAMED, page.locator("body").aria_snapshot())

    press(page, "Delete “Any seats to Ghent?”")
    press(page, "Delete")
    expect(page.get_by_text("Your conversations will appear here.")).to_be_visible()
    expect(page.locator(".turn")).to_have_count(0)


def test_approval_with_an_edit_after_a_reload_and_rejection(visit):
    made, account = [], 6222020200112233445  # more digits than a JavaScript number holds
    calls = [Call("pay", {"account": account, "euros": euros, "memo": "rent\u202e"}) for euros in (50, 70)]
    page = visit(Agent(ScriptedModel([calls[0], "Done.", calls[1], "Left it."]), tools=[payments(made)]))
    ask(page, "Pay the rent.")
    expect(page.get_by_text("Waiting for you")).to_be_visible()
    page.reload()
    expect(page.locator("dd code")).to_have_text([str(account), "50", r"rent\u202e"])
    press(page, "Edit")
    page.get_by_label("euros").fill("42")
    press(page, "Approve")
    expect(page.locator(".call").get_by_role("alert")).to_contain_text("multiple of 5")
    assert not made
    page.get_by_label("euros").fill("45")
    page.get_by_label("memo").fill("")
    press(page, "Approve")
    expect(answer(page)).to_have_text("Done.")
    expect(page.locator("dd").nth(1)).to_have_text("45edited by you")

    ask(page, "And again.")
    press(page, "Reject")
    expect(answer(page)).to_have_text("Left it.")
    expect(page.locator(".state").last).to_have_text("Rejected")
    assert made == [(account, 45, "none")]


def test_a_tool_without_a_function_asks_for_its_result(visit):
    model = ScriptedModel([Call("locate"), "Found."])
    page = visit(Agent(model, tools=[{"name": "locate"}]))
    ask(page, "Where am I?")
    page.locator(".call").get_by_label("result").fill("Suzhou")
    page.locator(".call").get_by_role("button", name="Send").click()
    expect(answer(page)).to_have_text("Found.")
    assert model.requests[-1].messages[-1].text == "Suzhou"


def test_a_child_run_and_its_approval_are_inside_the_card(visit):
    made = []
    script = [Call("pay", {"account": 7, "euros": 5}), "Five euros went out."]
    clerk = Agent(ScriptedModel(script), name="clerk", tools=[payments(made)])
    page = visit(Agent(ScriptedModel([Call("clerk", {"question": "Pay 5 to 7."}), "All paid."]), tools=[clerk]))
    ask(page, "Settle up.")
    page.locator(".call .call").get_by_role("button", name="Approve").click()
    expect(answer(page)).to_have_text("All paid.")
    expect(page.locator(".call[data-state=done] .call[data-state=done] pre")).to_have_text("Paid.")
    assert made == [(7, 5, "none")]


def test_a_reload_in_mid_answer_picks_the_stream_up(visit):
    model = Stalling([Call("seats", {"train": "IC204"}), "鳕鱼 🐟 so far WAIT and the rest."])
    page = visit(Agent(model, tools=[seats]))
    ask(page, "Seats?")
    expect(page.locator(".prose")).to_have_text("鳕鱼 🐟 so far")
    page.reload()
    expect(page.locator(".prose")).to_have_text("鳕鱼 🐟 so far")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    model.gate.set()
    expect(answer(page)).to_have_text("鳕鱼 🐟 so far WAIT and the rest.")
    expect(page.locator(".call")).to_have_count(1)
    assert len(model.requests) == 2


def test_stop_retry_and_going_on_after_a_failure(visit):
    lines = iter(["First WAIT never", "Second.", None, "Third."])

    def script(_):
        if line := next(lines):
            return line
        raise ModelError("The model is away.")

    page = visit(Agent(Stalling(script)))
    ask(page, "Hello")
    expect(page.locator(".prose")).to_have_text("First")
    press(page, "Stop")
    expect(page.locator(".ending")).to_contain_text("Stopped.")
    press(page, "Retry")
    expect(answer(page)).to_have_text("Second.")
    ask(page, "More")
    expect(page.get_by_role("alert")).to_contain_text("The model is away.")
    press(page, "Continue")
    expect(answer(page)).to_have_text("Third.")
    page.reload()
    expect(page.locator(".prose")).to_have_text(["Second.", "Third."])
    press(page, "Previous version")
    expect(page.locator(".ending")).to_contain_text("Stopped.")


def test_a_call_that_pauses_again_is_decided_on_its_card(visit):
    started = []

    @tool(approval=True)
    async def pay() -> str:
        """Pay."""
        started.append(True)
        await asyncio.sleep(600 if len(started) == 1 else 0)
        return "Paid."

    page = visit(Agent(ScriptedModel([Call("pay"), "Done."]), tools=[pay]))
    ask(page, "Pay.")
    press(page, "Approve")
    until(lambda: started)
    press(page, "Stop")
    press(page, "Continue")
    expect(page.locator(".call")).to_contain_text("may have taken effect")
    press(page, "Approve")
    expect(answer(page)).to_have_text("Done.")
    expect(page.locator(".call")).to_have_count(1)


def test_a_lost_connection_is_shown_and_loses_nothing(visit):
    page = visit(Agent(Stalling(["Begun WAIT never", "Finished.", "Back."])))
    ask(page, "Hello")
    expect(page.locator(".prose")).to_have_text("Begun")
    page.server.stop()
    expect(page.get_by_role("alert")).to_contain_text("The connection was lost.")
    page.server.start()
    press(page, "Continue")
    expect(answer(page)).to_have_text("Finished.")
    expect(page.get_by_role("alert")).to_have_count(0)

    page.server.stop()
    ask(page, "Still there?")
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
    expect(page.locator("#message")).to_have_value("Still there?")
    page.server.start()
    page.get_by_role("alert").get_by_role("button", name="Retry").click()
    expect(answer(page)).to_have_text("Back.")


def test_markup_stays_text(visit):
    @tool(effects="read", description=MARKUP)
    def echo(text: str, fail: bool = False) -> str:
        if fail:
            raise ToolError(text)
        return text

    here = "/health"  # nothing may fetch it, or link to it
    reply = (
        f"{MARKUP}\n\n[a](javascript:alert(1)) [b](data:text/html,x) [c]({here}) ![d]({here}) **注意：**小心\n\n"
        "[safe](https://example.invalid/a) ![chart](https://example.invalid/b.png)\n\n"
        f"| n |\n|--:|\n| 1 |\n\n```html\n{MARKUP}\n```"
    )
    calls = [Call("echo", {"text": MARKUP, "fail": fail}) for fail in (False, True)]
    page = visit(Agent(ScriptedModel([calls, reply]), tools=[echo]))
    ask(page, MARKUP)
    expect(answer(page).locator("p").first).to_have_text(MARKUP)
    expect(page.locator("pre")).to_have_text([MARKUP] * 3)
    expect(page.locator(".question")).to_have_text(MARKUP)
    expect(page.locator("#conversations a")).to_have_text(MARKUP)
    expect(page.locator("#tools .hint")).to_have_text(MARKUP)
    expect(page.locator("body script, img:not(.brand img), b:text-is('bold')")).to_have_count(0)
    links = answer(page).locator("a").evaluate_all("links => links.map(a => [a.href, a.rel])")
    assert links == [[f"https://example.invalid/{end}", "noopener noreferrer"] for end in ("a", "b.png")]
    expect(answer(page).locator("strong")).to_have_text("注意：")
    expect(answer(page).locator("td")).to_have_css("text-align", "right")


def test_an_answer_shows_only_as_its_filter_leaves_it_and_notices_show(visit):
    @tool(effects="read")
    def dump() -> str:
        """Return a long text."""
        return "word " * 5000

    model = ScriptedModel([Call("dump"), "The code is wombat."])
    page = visit(Agent(model, tools=[dump], on_answer=lambda text: text.replace("wombat", "hidden")))
    ask(page, "The code?")
    expect(answer(page)).to_have_text("The code is hidden.")
    expect(page.locator(".note")).to_contain_text("characters from dump")
    assert "wombat" not in page.locator("#thread").text_content()


def test_chinese_on_a_phone_with_an_input_method(visit):
    model = ScriptedModel(["好的。" + "长" * 80 + "\n\n```\n" + "x" * 300 + "\n```"])
    page = visit(Agent(model), view={"locale": "zh-CN", "viewport": {"width": 360, "height": 700}})
    box = page.get_by_role("textbox", name="消息")
    box.fill("你好")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "shijie", "selectionStart": 6, "selectionEnd": 6})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "世界"})
    # Safari's order: the composition has ended, and only the key code tells.
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    box.press("Shift+Enter")
    page.keyboard.insert_text("再见")
    box.press("Enter")
    expect(answer(page)).to_contain_text("好的。")
    assert [request.messages[-1].text for request in model.requests] == ["你好世界\n再见"]
    assert page.locator("#scroller").evaluate("node => node.scrollWidth <= node.clientWidth")

    press(page, "显示对话记录")
    press(page, "English")
    press(page, "Theme: as the system")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Show conversations")).to_be_focused()
    page.reload()
    expect(page.get_by_role("button", name="Good answer")).to_be_visible()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_files_are_chosen_pasted_and_dropped_and_results_show_inline(visit):
    @tool(effects="read")
    def draw() -> dict:
        """Make a picture and a sound."""
        with wave.open(buffer := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(16000))
        return {"picture": Image(picture(), name="made.png"), "sound": Audio(buffer.getvalue(), name="made.wav")}

    model = ScriptedModel([Call("draw"), "Here."])
    page = visit(Agent(model, tools=[draw]), limits=Limits(upload_bytes=10_000))
    chosen = [upload("photo.png", picture()), upload("spare.txt", b"x"), upload("big.pdf", bytes(10_001))]
    page.locator("#files").set_input_files(chosen)
    expect(page.get_by_role("alert")).to_contain_text("big.pdf: The file is over the limit of 0.01 MB.")
    press(page, "Remove spare.txt")
    page.evaluate(
        """() => {
          const holding = (name, data = new DataTransfer()) => data.items.add(new File([name], name)) && data;
          document.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("笔记.txt") }));
          document.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("table.csv") }));
        }"""
    )
    ask(page, "Look.")
    expect(answer(page)).to_have_text("Here.")
    assert [file.name for file in model.requests[0].messages[-1].files] == ["photo.png", "笔记.txt", "table.csv"]
    expect(page.locator("#attachments li")).to_have_count(0)
    expect(page.locator(".question img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator(".step audio")).to_have_js_property("duration", 1)
    press(page, "View made.png")
    expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 40)


@pytest.mark.real
def test_an_uploaded_photo_goes_through_real_detection(visit):
    def script(request):
        last = request.messages[-1]
        return Call("object_detection", {"image": last.files[0].handle}) if last.role == "user" else last.text

    page = visit(Agent(ScriptedModel(script), tools=["ObjectDetection"]))
    page.locator("#files").set_input_files(str(files("skimage") / "data" / "coffee.png"))  # CC0, by Rachel Michetti
    ask(page, "What is in this photo?")
    expect(answer(page)).to_contain_text("cup (", timeout=300_000)  # the first call downloads the detector
    expect(page.get_by_alt_text("coffee-boxes.jpg")).to_have_js_property("naturalWidth", 600)
    expect(page.locator(".call pre")).to_contain_text('"label": "cup"')


def test_the_choice_of_model_strategy_instructions_and_tools_is_used_and_kept(visit):
    other = ScriptedModel(["Ahoy.", "Final Answer: Aye."])
    page = visit(Offer(Agent(ScriptedModel([]), tools=[find_train]), models={"other": other}, tools=[seats]))
    page.get_by_label("Model", exact=True).select_option("other")
    page.get_by_label("Instructions").fill("Talk like a sailor.")
    page.get_by_role("checkbox", name="find_train").uncheck()
    page.get_by_label("Find a tool").fill("free SEATS")
    page.get_by_role("checkbox").check()
    page.reload()
    expect(page.locator("#summary")).to_have_text("other1 tool")
    ask(page, "Hello")
    expect(answer(page)).to_have_text("Ahoy.")
    assert other.requests[0].messages[0].text == "Talk like a sailor."
    assert [offered.name for offered in other.requests[0].tools] == ["seats"]
    page.get_by_label("Strategy").select_option("react")
    ask(page, "Again")
    expect(answer(page)).to_have_text("Aye.")


def test_a_tool_is_tried_alone_in_a_form_from_its_schema(visit):
    class Address(BaseModel):
        street: str

    @tool(approval=True)
    def order(
        title: str,
        type: Literal["small", "large"],
        count: int,
        day: date,
        items: list[str],
        to: Address,
        sizes: dict[str, int],
        photo: Image,
        gift: bool = False,
        note: str | None = None,
    ) -> list:
        """Order prints."""
        return [title, type, count, day, items, to.street, photo.name, gift, note]

    page = visit(Agent(ScriptedModel([]), tools=[order]))
    press(page, "Try order")
    form = page.get_by_role("dialog", name="order")
    for name, text in {"title": "[4, 5]", "count": "0", "day": "2031-05-04", "items": "a\nb", "street": "Elm"}.items():
        form.get_by_label(name, exact=True).fill(text)
    form.get_by_label("type").select_option("large")
    form.get_by_label("gift").select_option("Yes")
    form.get_by_label("photo").set_input_files(upload("me.png", picture()))
    form.get_by_label("sizes").fill("{")
    press(page, "Approve and run")
    expect(form.get_by_role("alert")).to_contain_text("sizes: This is not valid JSON")
    form.get_by_label("sizes").fill("{}")
    form.get_by_label("title").press("Enter")
    result = json.loads(form.locator("pre").text_content())
    assert result == ["[4, 5]", "large", 0, "2031-05-04", ["a", "b"], "Elm", "me.png", True, None]
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Try order")).to_be_focused()


def test_a_token_is_asked_for_and_kept_from_scripts(visit, tmp_path):
    secret = Tokens(Store(tmp_path / "runs.db")).create("page")
    page = visit(Agent(ScriptedModel(["Hello."])), require_token=True)
    page.get_by_label("Token", exact=True).fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token", exact=True).fill(secret)
    press(page, "Sign in")
    expect(page.locator("#summary b")).to_be_visible()
    ask(page, "Hi")
    expect(answer(page)).to_have_text("Hello.")
    assert secret not in page.evaluate("document.cookie + JSON.stringify(localStorage)") + page.content()
    press(page, "Sign out")
    expect(page.get_by_role("dialog", name="This server needs a token")).to_be_visible()


def test_a_double_click_approves_one_of_two_writes(visit):
    made = []
    calls = [Call("pay", {"account": account, "euros": 5}) for account in (1, 2)]
    page = visit(Agent(ScriptedModel([calls, "Done."]), tools=[payments(made)]))
    ask(page, "Pay 5 to 1 and 2.")
    tap_on_sight(page, ".step:nth-child(2) .primary")
    press(page, "Approve")
    second = page.locator(".call").nth(1)
    expect(second.get_by_role("button", name="Approve")).to_be_enabled()
    click_again(page, "Approve")
    press(page, "Reject")
    expect(answer(page)).to_have_text("Done.")
    assert made == [(1, 5, "none")]


def test_a_double_click_on_a_tools_form_writes_once(visit):
    made = []
    page = visit(Agent(ScriptedModel([]), tools=[payments(made)]))
    press(page, "Try pay")
    page.get_by_label("account").fill("1")
    page.get_by_label("euros").fill("5")
    tap_on_sight(page, "dialog:has(pre) .primary")
    press(page, "Approve and run")
    expect(page.locator("dialog pre")).to_have_text("Paid.")
    expect(page.get_by_role("button", name="Approve and run")).to_be_enabled()
    click_again(page, "Approve and run")
    page.get_by_label("account").fill("2")
    lose_response(page, "**/api/tools/pay")
    press(page, "Approve and run")
    expect(page.get_by_role("alert")).to_contain_text("the tool may have run")
    assert made == [(1, 5, "none"), (2, 5, "none")]


def test_a_double_click_on_send_does_not_stop_the_answer(visit):
    model = Stalling(["So far WAIT done."])
    page = visit(Agent(model))
    stops = []
    page.on("request", lambda request: request.url.endswith("/stop") and stops.append(request))
    page.locator("#message").fill("Hello")
    tap_on_sight(page, "#stop:not([hidden])")
    press(page, "Send")
    expect(page.get_by_role("button", name="Stop")).to_be_enabled()
    click_again(page, "Stop")
    model.gate.set()
    expect(answer(page)).to_have_text("So far WAIT done.")
    assert not stops


@pytest.mark.parametrize("signs_out", [True, False])
def test_the_next_user_gets_an_empty_page(visit, tmp_path, signs_out):
    tokens = Tokens(Store(tmp_path / "runs.db"))
    first, second = tokens.create("li"), tokens.create("wu")
    model = ScriptedModel(obey)
    page = visit(Agent(model))
    sign_in(page, first)
    page.get_by_label("Instructions").fill("secret instructions")
    converse(page, "secret question")
    other = page.context.new_page()
    other.goto(page.url)
    expect(answer(other)).to_be_visible()
    page.locator("#message").fill("secret draft")
    if signs_out:
        press(page, "Sign out")
    else:
        tokens.revoke("li")
        press(page, "Send")
    sign_in(page, second)
    for tab in (page, other):
        expect(tab.locator("body")).not_to_contain_text("secret")
        expect(tab.locator("#instructions")).to_have_value("")
        expect(tab.locator("#message")).to_have_value("")
    assert "secret" not in page.evaluate("JSON.stringify(localStorage)")
    assert len(model.requests) == 1


def test_every_turn_stays_reachable_from_two_tabs_a_retry_and_an_edit(visit):
    page = visit(Agent(ScriptedModel(obey)))
    questions = page.locator(".question > p")
    converse(page, "a")
    stale = page.context.new_page()
    stale.goto(page.url)
    expect(answer(stale)).to_be_visible()
    converse(page, "b")
    converse(stale, "c")
    press(stale, "Previous version")
    expect(answer(stale)).to_have_text("Heard a | b")
    converse(stale, "d")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(questions).to_have_text(["a", "b", "d"])

    page.get_by_label("Retry").first.click()
    expect(page.locator(".prose")).to_have_text(["Heard a"])
    press(page, "Edit the question")
    page.get_by_role("textbox", name="Question").fill("e")
    page.keyboard.press("Enter")
    expect(answer(page)).to_have_text("Heard e")
    page.reload()
    expect(page.locator(".versions")).to_have_text("3 / 3")
    press(page, "Previous version")
    press(page, "Previous version")
    expect(questions).to_have_text(["a", "b", "d"])
    page.get_by_label("Next version").last.click()
    expect(questions).to_have_text(["a", "c"])


def test_a_stopped_answer_outlasts_a_reload_and_goes_on(visit):
    model = Stalling(["One two three WAIT", "One PAUSE two three four.", "Five six WAIT", "Seven."])
    page = visit(Agent(model))
    ask(page, "Count.")
    expect(page.locator(".prose")).to_have_text("One two three")
    press(page, "Stop")
    expect(answer(page)).to_be_visible()
    page.reload()
    expect(answer(page)).to_have_text("One two three")
    press(page, "Continue")
    until(lambda: len(model.requests) == 2)
    expect(page.locator(".working")).to_be_hidden()
    expect(page.locator(".prose")).to_have_text("One two three")
    model.gate.set()
    expect(answer(page)).to_have_text("One two three four.")
    expect(page.locator(".aside")).to_have_count(0)

    model.gate.clear()
    ask(page, "More.")
    expect(page.locator(".prose").last).to_have_text("Five six")
    press(page, "Stop")
    press(page, "Continue")
    expect(answer(page)).to_have_text("Seven.")
    expect(page.locator(".aside p")).to_have_text("Five six")


def test_the_good_answer_stays_when_a_retry_fails(visit):
    model = ScriptedModel(["Good.", None, "Next."])
    page = visit(Agent(model))
    ask(page, "Hello")
    press(page, "Retry")
    expect(page.get_by_role("alert")).to_contain_text("The retry failed")
    expect(answer(page)).to_have_text("Good.")
    page.reload()
    expect(answer(page)).to_have_text("Good.")
    ask(page, "More")
    expect(answer(page)).to_have_text("Next.")
    assert [message.text for message in model.requests[-1].messages] == ["Hello", "Good.", "More"]


def test_a_question_whose_response_was_lost_runs_once(visit):
    model = ScriptedModel(obey)
    page = visit(Agent(model))
    lose_response(page, "**/api/runs")
    ask(page, "a")
    page.get_by_role("alert").get_by_role("button", name="Retry").click()
    expect(answer(page)).to_have_text("Heard a")
    lose_response(page, "**/api/runs")
    ask(page, "b")
    expect(page.get_by_role("alert")).to_be_visible()
    page.reload()
    expect(answer(page)).to_have_text("Heard a | b")
    press(page, "Send")
    expect(page.locator("#message")).to_have_value("")
    converse(page, "b", "c")
    expect(answer(page)).to_have_text("Heard a | b | b | c")


def test_a_decision_that_cannot_be_taken_says_why(visit, tmp_path):
    made = []
    agent = Agent(ScriptedModel(obey), tools=[payments(made)], store=tmp_path / "runs.db")
    question = 'pay {"account": 1, "euros": 5}'
    outside = agent.run(question)
    page = visit(agent)
    page.get_by_role("link").click()
    press(page, "Approve")
    expect(page.locator(".call").get_by_role("alert")).to_contain_text("begun outside the web chat")
    agent.resume(outside.id, approve=True)
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("already decided")
    expect(answer(page)).to_have_text("Got Paid.")
    assert len(made) == 1


def test_a_call_is_decided_after_another_tool_was_withdrawn(visit, tmp_path):
    made = []
    page = visit(Agent(ScriptedModel(obey), tools=[payments(made), seats]))
    ask(page, 'pay {"account": 1, "euros": 5}')
    expect(page.get_by_text("Waiting for you")).to_be_visible()
    page.server.stop()
    page.server.offer = Agent(ScriptedModel(obey), tools=[payments(made)])
    page.server.start()
    press(page, "Approve")
    expect(answer(page)).to_have_text("Got Paid.")
    store = Store(tmp_path / "runs.db")
    assert store.log.load(store.runs()[0].id).setup["choice"]["tools"] == ["pay"]  # which a worker would read


def test_an_edit_keeps_digits_empties_lists_has_nested_fields_and_is_sent_by_enter(visit):
    class Address(BaseModel):
        street: str
        country: str = "Belgium"
        floor: int = 0

    made = []

    @tool(approval=True)
    def ship(price: Decimal, tags: list[str], boxes: list[int], to: Address, back: Address | None = None) -> str:
        """Ship."""
        made.append((price, tags, boxes, to, back))
        return "Sent."

    call = Call("ship", {"price": 1.5, "tags": ["a"], "boxes": [1], "to": {"street": "Elm"}})
    page = visit(Agent(ScriptedModel([call, "Done."]), tools=[ship]))
    ask(page, "Ship a to Elm for 1.5.")
    press(page, "Edit")
    address = page.get_by_role("group", name="to", exact=True)
    expect(address.get_by_label("country")).to_have_value("Belgium")
    page.get_by_label("tags").fill("")
    page.get_by_label("boxes").fill("2\n3")
    address.get_by_label("street").fill("Oak")
    page.get_by_label("price").fill("12345678901.123456789012")
    page.keyboard.press("Enter")
    expect(answer(page)).to_have_text("Done.")
    assert made == [(Decimal("12345678901.123456789012"), [], [2, 3], Address(street="Oak"), None)]


def test_settings_and_drafts_belong_to_their_conversation(visit):
    page = visit(Agent(ScriptedModel(obey), tools=[seats]))
    instructions, box = page.get_by_label("Instructions"), page.locator("#message")
    instructions.fill("Old.")
    converse(page, "first")
    box.fill("old draft")
    press(page, "New chat")
    expect(box).to_have_value("")
    instructions.fill("Remembered.")
    box.fill("新的草稿")
    page.reload()
    expect(box).to_have_value("新的草稿")
    page.get_by_role("link", name="first").click()
    expect(instructions).to_have_value("Old.")
    expect(box).to_have_value("old draft")
    page.get_by_role("checkbox").uncheck()
    press(page, "New chat")
    expect(instructions).to_have_value("Remembered.")


def test_formulas_and_names_show_as_written_code_in_colour_and_rows_as_a_table(visit):
    @tool(effects="read")
    def stock() -> list:
        """List the stock."""
        return [{"item": MARKUP, "left": 0}, {"item": "茶", "price": 2.5}]

    written = [
        "2*3*4",
        "2**3**4",
        "(a+b)*(c+d)*2",
        "长*宽*高",
        "__init__.py",
        r"C:\new\_x",
        r"\\host\*.txt",
        "a/*.c, b/*.h",
    ]
    reply = "\n\n".join([*written, "*one* **two** _three_ (**four**)", "```python\nreturn 'x'\n```"])
    page = visit(Agent(ScriptedModel([Call("stock"), reply]), tools=[stock]))
    ask(page, "Show me.")
    expect(answer(page).locator("p")).to_have_text([*written, "one two three (four)"])
    expect(page.locator(".hljs-keyword")).to_have_text("return")
    expect(page.locator(".call th")).to_have_text(["item", "left", "price"])
    expect(page.locator(".call td")).to_have_text([MARKUP, "0", "", "茶", "", "2.5"])


def test_a_querys_rows_show_as_a_table_and_as_a_chart(visit, tmp_path):
    with closing(sqlite3.connect(tmp_path / "farm.db")) as database, database:
        database.execute("CREATE TABLE yields (crop TEXT, gain INTEGER)")
        database.executemany("INSERT INTO yields VALUES (?, ?)", [(MARKUP, 30), ("茶", -10)])
    sql = load_tool("sql", database=tmp_path / "farm.db")
    page = visit(Agent(ScriptedModel([Call("sql", {"query": "SELECT * FROM yields"}), "Done."]), tools=[sql]))
    ask(page, "Show me.")
    expect(answer(page)).to_have_text("Done.")
    page.locator(".call summary").first.click()
    expect(page.locator(".call td")).to_have_text([MARKUP, "30", "茶", "-10"])
    page.get_by_text("Chart").click()
    expect(page.locator(".bars span")).to_have_text([MARKUP, "30", "茶", "-10"])
    gain, loss = (bar.bounding_box() for bar in page.locator(".bars .bar").all())
    assert gain["width"] == pytest.approx(3 * loss["width"], abs=1)
    assert gain["x"] == pytest.approx(loss["x"] + loss["width"], abs=1)


def test_errors_are_in_the_pages_language(visit):
    page = visit(Agent(ScriptedModel([])), view={"locale": "zh-CN"}, limits=Limits(body_bytes=1000))
    ask(page, "长" * 1000)
    expect(page.get_by_role("alert")).to_contain_text("内容太长")
    assert not re.search("[a-z]", page.get_by_role("alert").inner_text())
    ask(page, "你好")
    failure = page.locator(".ending").get_by_role("alert")
    expect(failure).to_contain_text("助手没能完成这次回答。")
    assert not re.search("[a-z]", failure.inner_text())
    press(page, "English")
    failure.get_by_text("Details").click()
    assert re.search(r"could not finish.*The script has no reply", failure.inner_text(), re.S)


def test_the_history_is_searched_and_renamed(visit):
    page = visit(Agent(ScriptedModel(["苏州有园林。", "No."])))
    for question in ("Where to?", "Any news?"):
        page.request.post(f"{page.server.url}chat", form={"message": question})
    page.get_by_label("Search conversations").fill("园林")
    expect(page.get_by_role("link")).to_have_text(["Where to?"])
    page.get_by_role("link").hover()
    press(page, "Rename “Where to?”")
    page.get_by_label("Title").fill("Holiday")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link")).to_have_text(["Holiday"])
    page.get_by_label("Search conversations").fill("")
    expect(page.get_by_role("link")).to_have_text(["Any news?", "Holiday"])


def test_touch_targets_are_44_px(visit):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    page = visit(Agent(ScriptedModel(obey), tools=[payments([])]), view=phone)
    converse(page, "Hello")
    press(page, "Retry")
    expect(page.locator(".versions")).to_be_visible()
    ask(page, 'pay {"account": 1, "euros": 5}')
    press(page, "Edit")
    page.locator("#files").set_input_files(upload("a.txt", b"a"))
    small = """nodes => nodes
      .filter(node => node.checkVisibility() && Math.min(node.offsetWidth, node.offsetHeight) < 44)
      .map(node => node.outerHTML)"""
    targets = page.locator("button:not(#skip), a, summary, select, textarea, input:not([type=checkbox]), #tools label")
    for panel in ("Show conversations", "Settings"):
        press(page, panel)
        assert targets.evaluate_all(small) == []
        page.keyboard.press("Escape")
    assert page.locator("#scroller").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_every_string_has_both_languages():
    lines = [line for line in (PAGE / "js" / "strings.js").read_text("utf-8").splitlines() if line.startswith("  ")]
    pairs = [json.loads(line.split(": ", 1)[1].rstrip(",")) for line in lines]
    assert pairs and all(
        english != chinese and english.count("{}") == chinese.count("{}") for english, chinese in pairs
    )


def test_a_source_opens_at_its_passage(visit):
    @tool(effects="read")
    def manuals(query: str) -> dict:
        """Search the manuals."""
        boiler = {"file": "boiler.md", "place": "Warranty", "text": "The <b>warranty</b> lasts 7 years."}
        return {"passages": [{"file": "pump.md", "place": "", "text": "Oil it every 3 months."}, boiler]}

    model = ScriptedModel(["Hello.", Call("manuals", {"query": "warranty"}), "It lasts 7 years.", "Gladly."])
    page = visit(Agent(model, tools=[manuals]))
    ask(page, "Hi")
    expect(answer(page)).to_have_text("Hello.")
    ask(page, "How long is the warranty?")
    expect(answer(page)).to_have_text("It lasts 7 years.")
    page.get_by_text("Sources").click()
    expect(page.locator(".sources details summary")).to_have_text(["boiler.md, Warranty"])
    page.locator(".sources details summary").click()
    expect(page.locator(".sources blockquote")).to_have_text("The <b>warranty</b> lasts 7 years.")
    ask(page, "Thanks")
    expect(page.locator(".sources")).to_have_count(2)
    page.get_by_text("Sources").last.click()
    expect(page.locator(".sources").last).to_contain_text("No passage could be matched")


def test_the_operator_sees_why_and_saves_a_case(visit):
    model = ScriptedModel([Call("calculator", {"expression": "6 * 7"}), "It is 42."])
    page = visit(Agent(model, tools=["calculator"], instructions="Be <b>exact</b>."))
    ask(page, "6 times 7?")
    page.get_by_text("Why?").click()
    expect(page.locator(".why section")).to_have_count(2)
    page.get_by_text("The prompt").first.click()
    expect(page.locator(".why pre").first).to_contain_text("Be <b>exact</b>.")
    with page.expect_download() as saved:
        page.get_by_role("link", name="Save as a test case").click()
    assert json.loads(saved.value.path().read_text())["results"][0]["result"] == 42
