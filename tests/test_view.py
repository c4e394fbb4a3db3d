"""`acc view`, in headless Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import browser
from tests.support.machine import fake_token, line, note

pytestmark = pytest.mark.skipif(
    not browser.CHROMIUM, reason="the page is tested in Chromium, which is not on the PATH"
)


@pytest.fixture
def open_view():
    """Opens a machine's page. Afterwards, the page has made no request and met no error."""
    trouble = []
    with sync_playwright() as playwright:
        chromium = browser.launch(playwright)

        def opened(machine, **options):
            machine.acc("view", "--output", file := machine.home / "view.html")
            page = chromium.new_page(**options)
            page.on(
                "request",
                lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url),
            )
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", lambda error: trouble.append(error))
            page.goto(file.as_uri())
            return page

        yield opened
        chromium.close()
    assert trouble == []


def test_notes_links_findings_and_activity(user, open_view):
    user.learn("ports", "Staging listens on **6543**. See [[Proxy]].")
    user.write("proxy.md", note("proxy", "It is pgbouncer."))
    user.sync()
    page = open_view(user)
    page.fill("#search", "STAGING")
    page.locator("#list a:visible").click()
    expect(page.locator("#note strong")).to_have_text("6543")
    page.click("#note article a")
    expect(page.locator("#note")).to_contain_text("It is pgbouncer.")
    expect(page.locator("#note h3:text('Backlinks') + ul")).to_have_text("Ports")
    page.locator("#map .note", has_text="Ports").click()
    expect(page.locator("#note h2")).to_have_text("Ports")
    for tab, wanted in (("Findings", "ACC001"), ("Activity", "alpha: 2 changes")):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator("section:visible")).to_contain_text(wanted)


def test_note_text_stays_text(user, open_view):
    hostile = '</script><script>console.log(1)</script><img src=x onerror="console.log(2)"> {{script}}'
    user.learn(
        "a",
        f"{hostile} [x](javascript:console.log(3)) ![i](http://127.0.0.1:9/i.png) {fake_token()}",
        description=hostile,
    )
    user.write("<img src=y>.md", "[[__proto__]] [[constructor]]")
    page = open_view(user)
    for link in page.locator("#list a").all():
        link.click()
        assert page.locator("img, a[href^=javascript]").count() == 0
        assert page.locator("script").count() == 2
    page.click("#list a[href$='a.md']")
    expect(page.locator("#note article")).to_contain_text(hostile)
    assert fake_token() not in page.content()


def test_a_thousand_notes_in_light_and_dark(user, open_view):
    for number in range(1000):
        user.write(
            f"d{number % 12}/n{number}.md",
            note(f"n{number}", f"Word{number}x. See [[n{number * 7 % 1000}]]."),
        )
    for number in range(12):
        user.write(f"d{number}/MEMORY.md", "".join(line(f"n{n}") for n in range(number, 1000, 12)))
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = open_view(user, color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        expect(page.locator("#map .note")).to_have_count(1000)
        page.fill("#search", "word777x")
        expect(page.locator("#list li:visible")).to_have_count(1)
    assert len(backgrounds) == 2


def test_with_no_notes(fresh, open_view):
    expect(open_view(fresh).locator("#note")).to_have_text("No notes yet")
