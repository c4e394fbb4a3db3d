"""`acc view`, in headless Chromium."""

import itertools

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
    expect(open_view(fresh).locator("#note")).to_contain_text("No notes yet")


@pytest.fixture
def tended(user):
    """Notes of several stores, types, ages and states."""
    user.learn(
        "reset", "Never reset.", type="feedback", cues="wipe the db", commands="db-reset", guard="block"
    )
    user.learn("it's old", "Long ago.", verified="2020-01-01", keywords="zebra")
    user.learn("replaced", "Old way.", superseded_by="reset")
    user.learn("long", "\n\n".join(f"Paragraph {number}." for number in range(5000)) + " [[reset]]")
    user.append("MEMORY.md", "- [gone](gone.md) — dead\n")
    user.acc("remember", "In a domain.", "--name", "inside", "--domain", "local")
    user.acc("plan", "init")
    user.acc("plan", "new", "PAY-1", "--summary", "Refunds")
    user.acc("plan", "set", "PAY-1", "status=doing")
    user.prompt("zebra")
    return user


def titles(page):
    return sorted(page.locator("#list a:visible").evaluate_all("all => all.map(a => a.childNodes[1].data)"))


def test_filters_and_marks(tended, open_view):
    page = open_view(tended)
    for control, value, wanted in [
        ("type", "feedback", ["Reset"]),
        ("age", "old", ["It's old"]),
        ("state", "guard", ["Reset"]),
        ("state", "superseded", ["Replaced"]),
    ]:
        page.select_option(f"#by-{control}", value)
        assert titles(page) == wanted
        page.select_option(f"#by-{control}", "")
    expect(page.locator("#list a", has_text="Replaced")).to_contain_text("superseded")
    expect(page.locator("#list a", has_text="Inside")).to_contain_text("personal · local")
    page.select_option("#by-store", "plans")
    expect(page.locator("#list a:visible")).to_contain_text("doing")
    assert titles(page) == ["PAY-1: Refunds"]
    page.fill("#search", "nothing like this")
    expect(page.locator("#no-match")).to_be_visible()
    page.click("#clear")
    assert len(titles(page)) == 6


def test_a_note_says_how_it_is_recalled_and_gives_commands_that_work(tended, open_view):
    page = open_view(tended, permissions=["clipboard-read", "clipboard-write"])
    page.click("#list a:has-text('Reset')")
    for wanted in ("wipe the db", "db-reset", "guard: block", "never on this machine", "type: feedback"):
        expect(page.locator("#note")).to_contain_text(wanted)
    page.click("#list a:has-text('s old')")
    expect(page.locator("#note dl")).to_contain_text("1 time on this machine")
    expect(page.locator("#note dl")).to_contain_text("old: ")
    for button, said in (("Verify", "Stamped"), ("Forget", "Removed")):
        page.get_by_role("button", name=button).click()
        expect(page.locator(".commands")).to_contain_text("Copied")
        assert said in tended.run("sh", "-c", page.evaluate("navigator.clipboard.readText()")).stdout


@pytest.mark.parametrize("width", [320, 1280])
def test_a_finding_leads_to_its_line_and_back_returns(tended, open_view, width):
    page = open_view(tended, viewport={"width": width, "height": 700})
    page.click("#list a:has-text('Long')")
    expect(page.locator("#note h2")).to_be_in_viewport()
    expect(page.locator("#note .warning").first).to_contain_text("Only the first 50,000 of 8")
    page.get_by_text("Paragraph 900.", exact=True).first.scroll_into_view_if_needed()
    page.evaluate("document.querySelector('#list a[href*=reset]').click()")
    expect(page.locator("#note h2")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_text("Paragraph 900.", exact=True).first).to_be_in_viewport()
    page.get_by_role("tab", name="Findings").click()
    page.locator("#findings li", has_text="gone.md does not exist").get_by_role("link").click()
    expect(page.locator(".marked")).to_have_text("- [gone](gone.md) — dead")
    expect(page.locator(".marked")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#findings")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_by_keyboard(user, open_view):
    user.learn("first", "[x](a.md#b) [y](my%20file.md) [z](über.md) quokka")
    for name in ("a", "my file", "über"):
        user.write(f"{name}.md", note(name))
    page = open_view(user)
    for keys, title in ((["Enter"], "A"), (["Tab", "Enter"], "My file"), (["Tab", "Tab", "Enter"], "Über")):
        page.keyboard.press("/")
        page.fill("#search", "quokka")
        for key in ["Enter", "Tab", *keys]:
            page.keyboard.press(key)
        expect(page.locator("#note h2:focus")).to_have_text(title)
    for key in ("/", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#list a:focus")).to_contain_text("First")
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#findings")).to_be_visible()


def test_an_unknown_address_and_a_long_history_are_said(user, open_view):
    for number in range(230):
        user.write(f"n{number}.md", note(f"n{number}"))
    user.sync()
    page = open_view(user)
    page.goto(f"{page.url}#personal%3Anope.md")
    expect(page.locator("#note h2")).to_have_text("No such note")
    page.get_by_role("tab", name="Activity").click()
    expect(page.locator("#activity")).to_contain_text("newest 200 of 230 changes")
    expect(page.locator("#activity li").first).to_contain_text("— About n")


def test_the_map_and_the_theme(tended, open_view):
    page = open_view(tended, has_touch=True)

    def width():
        return float(page.get_attribute("#map", "viewBox").split()[2])

    whole, shown = width(), page.inner_text("#note h2")
    dot = page.locator("#map .note", has_text="Replaced")
    dot.hover()
    page.mouse.down()
    page.mouse.move(dot.bounding_box()["x"] + 60, dot.bounding_box()["y"] + 40, steps=5)
    page.mouse.up()
    assert page.inner_text("#note h2") == shown
    for _ in range(12):
        page.click("#zoom-in")
    assert width() == pytest.approx(whole / 12)
    page.click("#zoom-reset")
    assert width() == whole
    touch = page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 20), ("touchMove", 80)):
        points = [{"x": 1050 - gap, "y": 400}, {"x": 1050 + gap, "y": 400}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_timeout(100)
    assert width() < whole / 2
    page.click("#theme")
    page.reload()
    assert page.evaluate("document.documentElement.style.colorScheme") == "dark"


def test_a_secret_in_a_file_name_is_blanked_out(user, open_view):
    user.learn(fake_token(), "A plain fact.")
    user.learn("other", f"See [[{fake_token()}]].")
    page = open_view(user)
    assert fake_token() not in page.content()
    assert "A plain fact." in page.content()


def test_a_team_notes_command_works_from_anywhere_and_search_skips_the_keys(user, open_view):
    user.learn("mine", "See [the source](../src/a.py).")
    user.acc("node", "init")
    user.acc("node", "add", "Amounts are in cents.", "--path", "pay/a.py")
    page = open_view(user)
    page.click("#list a:has-text('Mine')")
    expect(page.locator("#note article")).to_contain_text("the source (../src/a.py)")
    page.click("#list a:has-text('pay')")
    command = page.get_by_role("button", name="Verify").get_attribute("title")
    assert "Stamped" in user.run("sh", "-c", command, cwd=user.home).stdout
    page.fill("#search", "metadata")
    expect(page.locator("#no-match")).to_be_visible()


def test_search_puts_titles_first_ignores_accents_and_outlives_a_reload(user, open_view):
    user.learn("cache", "It is on tmpfs.", modified="2020-01-01")
    user.learn("cache keys", "They have the café's id.", modified="2021-01-01")
    user.learn("builds", "They fill the cache.")
    page = open_view(user)
    page.fill("#search", "cache")
    page.press("#search", "Enter")
    expect(page.locator("#note h2")).to_have_text("Cache")
    expect(page.locator("#list a").nth(1)).to_contain_text("Cache keys")
    page.fill("#search", "CAFE")
    page.reload()
    expect(page.locator("#search")).to_have_value("CAFE")
    assert titles(page) == ["Cache keys"]
    page.press("#search", "Escape")
    expect(page.locator("#search")).to_have_value("")
    assert len(titles(page)) == 3


def test_every_finding_has_its_place_and_an_index_its_commands(user, open_view):
    key = (
        "-----BEGIN "
        + "PRIVATE KEY-----\n"
        + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 5
        + "-----END PRIVATE KEY-----"
    )
    user.learn("below", f"{key}\n\nSee [[after-the-key]].")
    user.learn("far", "A line of filling.\n" * 4000 + "See [[far-down]].")
    (user.store / "binary.md").write_bytes(b"\0" * 100)
    user.append("MEMORY.md", line("gone"))
    page = open_view(user)
    for name in ("after-the-key", "far-down", "gone.md"):
        page.get_by_role("tab", name="Findings").click()
        page.locator("#findings li", has_text=name).get_by_role("link").click()
        expect(page.locator(".marked")).to_contain_text(name)
    expect(page.locator("#findings li", has_text="ACC016")).to_contain_text("~/memory/binary.md")
    expect(page.locator("#note .meta")).to_contain_text("~/memory/MEMORY.md")
    user.run("sh", "-c", page.get_by_role("button", name="Fix").get_attribute("title"), check=False)
    assert "gone.md" not in user.read("MEMORY.md")


def test_what_waits_and_what_upkeep_found_come_with_their_commands(user, remote, open_view):
    user.install("--remote", remote)
    user.acc("remember", "Carts expire after an hour.", env={"CLAUDECODE": "1"})
    for name in ("ports", "ports-again"):
        user.learn(name, "The staging database listens behind pgbouncer on port 6543.")
    page = open_view(user)
    page.get_by_role("tab", name="To do").click()
    expect(page.locator("#todo li").first).to_contain_text("acc install --repos")
    user.run("sh", "-c", page.locator("#todo .command", has_text="--absorb").inner_text())
    assert len(list(user.store.glob("ports*.md"))) == 1


def test_a_teammates_change_and_guard_are_explained(user, machines, remote, open_view):
    mate = machines("beta").install()
    mate.git("config", "--global", "user.name", "Teammate")
    mate.git("config", "--global", "user.email", "teammate@example.invalid")
    mate.acc("store", "add", "team", "--remote", remote)
    mate.acc("remember", "Never reset.", "--store", "team", "--commands", "reset", "--guard", "block")
    mate.acc("sync")
    user.acc("store", "add", "team", "--remote", remote)
    page = open_view(user)
    expect(page.locator("#note dl")).to_contain_text("It says block, but someone else's guard only warns.")
    expect(page.locator("#activity")).to_contain_text("Teammate on beta")


def test_long_domain_names_stay_readable_and_the_wheel_is_proportional(user, open_view):
    for number in range(12):
        user.acc(
            "remember",
            f"Fact {number}.",
            "--force",
            "--domain",
            f"a-very-long-name-for-one-domain-of-notes-{number}",
        )
    page = open_view(user)
    labels = page.locator("#map .label:visible")
    boxes = [label.bounding_box() for label in labels.all()]
    assert len(set(labels.all_text_contents())) == len(boxes) > 1
    assert all("…" in label for label in labels.all_text_contents())
    for one, two in itertools.combinations(boxes, 2):
        assert (
            abs(one["x"] - two["x"]) >= min(one["width"], two["width"])
            or abs(one["y"] - two["y"]) >= one["height"]
        )
    whole = float(page.get_attribute("#map", "viewBox").split()[2])
    page.dispatch_event("#map", "wheel", {"deltaY": -2})
    assert 0.99 < float(page.get_attribute("#map", "viewBox").split()[2]) / whole < 1
