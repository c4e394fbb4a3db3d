"""A project's index arrives whole, as far as Claude Code would load its own."""

import re

import pytest

from tests.support.machine import line, note

ROW = "| Domain | Index | Load when |\n|---|---|---|\n| shop | [shop](shop/MEMORY.md) | repo:acme/shop |\n"


TOPICS = ("kafka", "stripe", "terraform", "postgres", "redis", "webpack")


def fill(machine, count, hook="x" * 95):
    machine.write("MEMORY.md", ROW)
    machine.write("shop/MEMORY.md", "# Shop\n" + "".join(line(f"n{n:03}", hook) for n in range(count)))


def numbers_in(*texts):
    return sorted(int(number) for number in re.findall(r"\[n(\d+)\]\(", "\n".join(texts)))


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize("hook", ["x" * 103, "🙂" * 50, "漢" * 100], ids=["ascii", "emoji", "han"])
@pytest.mark.parametrize("event", ["SessionStart", "SubagentStart"])
def test_a_full_index_arrives_whole_and_once(user, event, hook):
    fill(user, 199, hook)
    fields = {"source": "startup"} if event == "SessionStart" else {"agent_id": "a", "agent_type": "claude"}
    pages = user.pages(event, **fields)
    assert numbers_in(*pages) == list(range(199))
    assert max(map(utf16_units, pages)) <= 10_000
    assert all("shop/MEMORY.md" in page for page in pages if page)
    assert "left out" not in "".join(pages)
    assert not any("index-cut" in found["code"] for found in user.json("status")["diagnostics"])


def test_the_handlers_may_run_in_any_order_and_again_after_compaction(user):
    fill(user, 199)
    commands = user.hook_commands("SessionStart")
    for source, order in (("startup", commands[::-1]), ("compact", commands), ("compact", commands[::-1])):
        pages = [user.start(source, command=command) for command in order]
        assert numbers_in(*pages) == list(range(199))
        assert "".join(pages).count("Memory (acc-hooks)") == 1
    assert user.pages(source="resume") == [""] * len(commands)


def test_a_short_start_leaves_the_other_handlers_silent_and_no_text_behind(user):
    fill(user, 3)
    first, *others = user.pages(source="startup")
    assert numbers_in(first) == [0, 1, 2]
    assert not any(others)
    assert not list(user.home.glob(".local/state/acc-hooks/starts/*/*"))


@pytest.mark.parametrize(("count", "width", "kept"), [(260, 5, 200), (150, 229, 100)])
def test_past_the_cap_the_newest_lines_stay_and_status_and_check_say_so(user, count, width, kept):
    fill(user, count, "x" * width)
    pages = user.pages(source="startup")
    assert numbers_in(*pages) == list(range(count - kept, count))
    assert f"[{count - kept} older lines left out" in pages[0]
    assert "ACC019" in user.codes()
    assert re.search(r"shop/MEMORY.md is too long.*oldest", user.acc("status").stdout)


def test_settings_with_one_start_hook_get_the_newest_lines_until_the_next_install(user):
    fill(user, 199)
    hooks = user.settings["hooks"]
    del hooks["SessionStart"][0]["hooks"][1:]
    user.change_settings(hooks=hooks)
    (page,) = user.pages(source="startup")
    assert numbers_in(page)[-50:] == list(range(149, 199))
    assert "older lines left out" in page
    assert "Run `acc install`" in user.acc("status").stdout
    assert "differs from what this version wires" in user.acc("doctor", check=False).stdout
    user.install()
    assert numbers_in(*user.pages(source="startup")) == list(range(199))


def test_a_line_longer_than_a_page_costs_only_its_end(user):
    fill(user, 20)
    user.append("shop/MEMORY.md", line("n020", "y" * 15_000) + line("n021"))
    assert numbers_in(*user.pages(source="startup")) == list(range(22))


def test_a_routed_index_that_is_cut_keeps_its_newest_lines_and_their_heading(user):
    user.write("MEMORY.md", "| pay | [pay](pay-index.md) | stripe |\n")
    user.write("pay-index.md", "## Only on staging\n" + "".join(line(f"n{n:03}") for n in range(900)))
    context = user.prompt("stripe")
    assert numbers_in(context)[-100:] == list(range(800, 900))
    assert "## Only on staging" in context
    assert "the older lines" in context


def test_tidy_splits_a_domain_and_its_topics_stay_with_the_project(user):
    user.write("MEMORY.md", ROW)
    lines = []
    for number in range(240):
        name = f"{TOPICS[number % len(TOPICS)]}-{number}"
        user.write(f"shop/{name}.md", note(name, f"Fact {number}."))
        lines.append(line(name))
    user.write("shop/MEMORY.md", "".join(lines))
    assert "shop/MEMORY.md: 240 lines become" in user.acc("tidy").stdout
    assert "no domain called" in user.refused("tidy", "nope")
    user.acc("tidy", "shop", "--apply")
    indexes = "".join(file.read_text() for file in user.store.glob("shop/*.md"))
    assert all(indexes.count(entry) == 1 for entry in lines)
    assert user.read() == ROW
    assert not {"ACC001", "ACC002", "ACC007", "ACC018", "ACC019"} & set(user.codes())
    assert "kafka-index.md" in user.start()
    assert "kafka-234.md" in user.prompt("kafka")
    user.project("blog", "git@example.invalid:acme/blog.git")
    assert user.prompt("kafka", session="s2") == ""
    assert user.json("remember", "Lag is normal.", "--domain", "kafka")["result"]["path"].startswith("kafka/")


def test_a_cut_keeps_the_preamble_and_is_counted_alike_everywhere(user):
    fill(user, 260)
    user.edit("shop/MEMORY.md", "# Shop\n", "# Shop\n\nRun migrations first.\n\n")
    pages = "".join(user.pages(source="startup"))
    assert pages.count("Run migrations first.") == 1
    assert "[60 older lines left out" in pages
    assert "the oldest 60 lines" in user.acc("status").stdout
