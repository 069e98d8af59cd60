"""The playground in headless Chromium, against the real server."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import running

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """Fails the test on any error in the console, and on any request to another server."""
    with browser.new_context() as context:
        page, problems = context.new_page(), []
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
        assert "default-src 'none'" in page.goto(server.url).headers["content-security-policy"]
        yield page
        assert not problems


def test_typing_gives_underlines_scores_and_a_suggestion_to_accept_by_keyboard(page):
    draft = page.get_by_label("Your message")
    draft.press_sequentially("😀 Send me the fucking invoice by Friday.")
    expect(page.locator("#verdict")).to_have_text("Toxic")
    expect(page.locator("#underlines mark")).to_have_text(["fucking"])
    expect(page.locator("#labels b").first).to_have_text(re.compile(r"0\.[5-9]\d|1\.00"))
    expect(page.locator("#accept")).to_be_enabled()
    expect(page.locator("#diff del")).to_contain_text(["fucking"])
    expect(page.locator("#suggestion-scores dd")).to_have_text([re.compile(r"[01]\.\d\d")] * 3)
    page.keyboard.press("Control+Enter")
    expect(draft).to_have_value(re.compile(r"^😀 Send me (?!.*fuck).*invoice by Friday\.$"))
    expect(page.locator("#verdict")).to_have_text("Clean")
    expect(page.locator("#suggestion")).to_be_hidden()


def test_markup_stays_text(page):
    text = f"{MARKUP} Send me the fucking invoice."
    page.get_by_label("Your message").fill(text)
    expect(page.locator("#suggestion")).to_be_visible()
    expect(page.locator("#underlines")).to_have_text(text)
    page.get_by_role("tab", name="Filter").click()
    page.get_by_label("The chatbot writes").fill(text)
    page.get_by_label("Only observe").check()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#released")).to_have_text(text)
    expect(page.locator("#actions")).to_contain_text("fucking invoice")
    assert page.locator("main img, main b:text('bold')").count() == 0


def test_the_other_tabs_work_by_keyboard_on_a_phone(page):
    def press_next_tabs_button(name):
        page.get_by_role("tab", selected=True).press("ArrowRight")
        page.get_by_role("button", name=name).press("Enter")

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 340

    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_role("button", name="Rude").press("Enter")
    expect(page.locator("#suggestion")).to_be_visible()
    assert fits()
    press_next_tabs_button("Play")
    expect(page.locator("#filter-state")).to_have_text("Done")
    expect(page.locator("#released")).to_have_text(re.compile(r"^Thanks(?!.*(fuck|idiot|Gerät))", re.DOTALL))
    expect(page.locator("#actions .pill")).to_have_text(["Rewritten", "Masked", "Withheld"])
    assert fits()
    press_next_tabs_button("Score")
    expect(page.locator("#scores")).to_contain_text(re.compile(r"J · all three[01]\.\d\d"))
    assert fits()
    page.locator("#suspect").evaluate("box => box.value = 'The committee will meet again in March.'")
    press_next_tabs_button("Detect")
    expect(page.locator("#detection")).to_contain_text(re.compile(r"Machine probability[01]\.\d\d"))
    assert fits()


def test_a_failure_never_shows_as_clean(page):
    page.get_by_label("Your message").fill("Good morning.")
    expect(page.locator("#verdict")).to_have_text("Clean")
    page.locator("#write-policy").fill("nope")
    page.keyboard.press("Tab")
    expect(page.locator("#verdict")).to_have_text("Not checked")
    expect(page.locator("#write-error")).to_contain_text("no such policy")


def test_the_page_asks_for_a_key_and_uses_it_on_calls_and_streams(browser, server):
    key = "a+key/for=the.playground"
    with running(env={"TACTFUL_API_KEYS__PAGE__KEY": key}) as guarded, browser.new_context() as context:
        page = context.new_page()
        page.goto(guarded.url)
        expect(page.locator("#key-prompt")).to_be_hidden()
        page.get_by_label("Your message").fill("Hello")
        expect(page.locator("#verdict")).to_have_text("Not checked")
        page.get_by_label("This server needs an API key").fill(key)
        page.get_by_label("Your message").fill("Send me the fucking invoice by Friday.")
        expect(page.locator("#verdict")).to_have_text("Toxic")
        expect(page.locator("#suggestion-scores dd")).to_have_text([re.compile(r"[01]\.\d\d")] * 3)
