"""`acc edit` corrects a note and its index line together."""

import pytest

from acc_hooks.notes.note import Note
from tests.support.machine import fake_token, note, script


@pytest.fixture
def staged(user):
    user.acc("remember", "Staging listens on port 6543. It is slow.", "--name", "staging")
    return user


def read(machine, path="staging.md"):
    return Note(path, machine.read(path))


def editor(machine, command):
    return {"EDITOR": str(script(machine.home / "editor", command))}


def test_new_text_reaches_the_description_and_the_index_in_one_commit(staged):
    before = staged.read()
    assert (
        "— Staging listens on port 7000."
        in staged.acc("edit", "staging", "--text", "Staging listens on port 7000.").stdout
    )
    assert "6543" not in staged.read("staging.md") + staged.read()
    staged.git("revert", "--no-edit", "HEAD")
    assert staged.read() == before
    assert "6543" in staged.read("staging.md")


@pytest.mark.parametrize(("description", "is_kept"), [("Where staging is", True), ("Staging: 6543", False)])
def test_a_description_of_the_users_own_stays_unless_the_new_text_outdates_it(staged, description, is_kept):
    staged.acc("edit", "staging", "--description", description)
    staged.acc("edit", "staging", "--text", "-", stdin="Staging listens on port 7000. It is slow.")
    assert (read(staged).description == description) == is_kept
    assert staged.read().endswith(f"— {read(staged).description}\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* **[Ports](ports.md)**: old\n  and wrapped\n", "* **[Ports](ports.md)**: New words\n"),
        ("- [[ports]]\n", "- [[ports]] — New words\n"),
        ("| [Ports](ports.md) | ops | the old hook |\n", "| [Ports](ports.md) | ops | New words |\n"),
        ("- [Ports](ports.md) (2024) — old; ask ops\n", "- [Ports](ports.md) (2024) — New words; ask ops\n"),
        ("Read [it](ports.md), then deploy.\n", "Read [it](ports.md), then deploy.\n"),
        ("- Ops: [Ports](ports.md), [B](b.md)\n", "- Ops: [Ports](ports.md), [B](b.md)\n"),
        ("", "# Memory\n\n- [Ports](ports.md) — New words\n"),
    ],
)
def test_an_index_line_keeps_its_shape(user, before, after):
    user.write("ports.md", note("ports"))
    user.write("MEMORY.md", before)
    user.acc("edit", "ports", "--description", "New words")
    assert user.read() == after


def test_keys_are_set_and_removed_at_their_level_and_the_age_stays(user):
    source = "---\r\nname: old\r\nkeywords: a # why\r\nmetadata: {type: project, paths: x/**}\r\n---\r\nCaf\xe9.\r\n"
    user.write("old.md", source.encode("latin-1"))
    user.git("add", "-A")
    user.git("commit", "-m", "old", "--date", "2020-01-01T00:00:00Z")
    user.acc(
        "edit",
        "old",
        "--cues",
        "slow, or down; port",
        "--paths",
        "",
        "--keywords",
        "b,c",
        "--commands",
        "make db",
    )
    user.acc("edit", "old", "--repos", "acme/shop")
    data = (user.store / "old.md").read_bytes()
    assert data.endswith(b"---\r\nCaf\xe9.\r\n")
    edited = Note("old.md", data.decode("latin-1").replace("\r", ""))
    assert edited.cues == ["slow, or down", "port"]
    assert [edited.items(key) for key in ("paths", "keywords", "commands", "repos", "type")] == [
        [], ["b", "c"], ["make db"], ["acme/shop"], ["project"],
    ]  # fmt: skip
    assert user.json("show", "old")["result"]["age_days"] > 1000


def test_a_new_fact_is_new_and_no_longer_verified(user):
    user.learn("ports", verified="2020-01-01", modified="2019-01-01")
    user.acc("edit", "ports", "--text", "It moved.")
    assert user.json("show", "ports")["result"]["age_days"] == 0


def test_recall_by_triggers_can_be_switched_on_and_off(staged):
    prompt = "which port does staging listen on?"
    assert "no keywords" in staged.acc("edit", "staging", "--recall", "triggers").stdout
    assert staged.prompt(prompt) == ""
    staged.acc("edit", "staging", "--recall", "auto")
    assert "6543" in staged.prompt(prompt)


def test_a_move_takes_the_line_along_and_keeps_links_whole(staged):
    staged.learn("other", "See [staging](staging.md) and [[staging]].")
    staged.append("staging.md", "See [other](other.md).\n")
    assert staged.json("edit", "staging", "--domain", "shop")["result"]["path"] == "shop/staging.md"
    assert "(staging.md) — Staging listens" in staged.read("shop/MEMORY.md")
    assert "staging.md" not in staged.read()
    assert "[staging](shop/staging.md) and [[staging]]" in staged.read("other.md")
    assert "(../other.md)" in staged.read("shop/staging.md")
    assert staged.codes() == []
    assert "unchanged" in staged.acc("edit", "staging", "--domain", "shop").stdout
    staged.learn("staging")
    assert "exists" in staged.refused("edit", "shop/staging.md", "--domain", "")
    staged.acc("forget", "staging.md")
    staged.acc("edit", "shop/staging.md", "--domain", "")
    assert "6543" in staged.read("staging.md")


def test_the_editor_corrects_both_and_what_was_written_meanwhile_stays(staged):
    meanwhile = f"printf '\\nMEANWHILE\\n' >> {staged.store}/staging.md"
    staged.acc("edit", "staging", env=editor(staged, f'sed -i "/^Staging/s/6543/7000/" "$1"; {meanwhile}'))
    assert "6543" not in staged.read("staging.md") + staged.read()
    assert "MEANWHILE" in staged.read("staging.md")


def test_what_cannot_be_saved_changes_nothing(staged):
    before = staged.read("staging.md")
    assert "unchanged" in staged.acc("edit", "staging", env=editor(staged, "true")).stdout
    assert "editor failed" in staged.refused("edit", "staging", env=editor(staged, 'echo x > "$1"; exit 1'))
    assert "empty" in staged.refused("edit", "staging", env=editor(staged, ': > "$1"'))
    assert "empty" in staged.refused("edit", "staging", "--text", " ")
    assert "secret" in staged.refused("edit", "staging", "--cues", fake_token())
    assert "glob" in staged.refused("edit", "staging", "--paths", "*/" * 20)
    assert "index" in staged.refused("edit", "MEMORY.md", "--text", "x")
    assert staged.acc("edit", "staging", check=False).returncode == 2
    refusal = staged.refused("edit", "staging", env=editor(staged, 'printf -- "---\\nname: TYPED\\n" > "$1"'))
    drafts = {draft.read_text(): draft.name for draft in staged.home.glob(".local/state/acc-hooks/drafts/*")}
    assert drafts.keys() == {"x\n", "---\nname: TYPED\n"}
    assert drafts["---\nname: TYPED\n"] in refusal
    assert staged.read("staging.md") == before


def test_remember_takes_the_same_keys_and_points_to_edit(staged):
    keys = ("--cues", "a b; c", "--commands", "make db", "--repos", "acme/shop", "--recall", "triggers")
    staged.acc("remember", "Resets drop the schema.", "--name", "reset", *keys)
    written = read(staged, "reset.md")
    assert (written.cues, written.items("repos"), written.comes_only_by_triggers) == (
        ["a b", "c"],
        ["acme/shop"],
        True,
    )
    assert "Resets drop" in staged.bash("make db")
    assert "`acc edit staging.md" in staged.refused("remember", "Something else.", "--name", "Staging")
    assert "`acc edit reset.md" in staged.refused("remember", "Resets drop the schema.")


@pytest.mark.parametrize(
    ("entry", "moved"),
    [
        (
            "- **Urgent** [P](ports.md) (2024) — old\n  - see [B](b.md)\n",
            "(2024) — old\n  - see [B](../b.md)\n",
        ),
        ("| [P](ports.md) | ops | the hook |\n", "- [P](ports.md) — ops; the hook\n"),
    ],
)
def test_a_move_carries_every_word_of_the_entry(user, entry, moved):
    user.write("ports.md", note("ports"))
    user.write("MEMORY.md", entry)
    user.acc("edit", "ports", "--domain", "infra")
    assert user.read("infra/MEMORY.md").endswith(moved)
    assert "b.md" not in user.read()


def test_an_edit_says_what_it_leaves_or_widens(user):
    user.acc("remember", "Jenkins deploys.", "--name", "ci", "--domain", "shop", "--cues", "jenkins down")
    said = user.acc("edit", "ci", "--text", "A tag deploys.", "--domain", "archive").stdout
    for part in (
        "was:    - [Ci](ci.md) — Jenkins",
        "cues stay: jenkins down",
        "--repos acme/shop",
        "only a search",
    ):
        assert part in said
    assert user.prompt("the archived jenkins logs") == ""


def test_a_comma_in_a_command_can_be_kept(staged):
    staged.acc("edit", "staging", "--commands", r"cut -d\, -f1, dropdb", "--commands", "make clean")
    assert read(staged).items("commands") == ["cut -d, -f1", "dropdb", "make clean"]


def test_a_guard_that_is_set_in_a_move_is_named(staged):
    staged.acc("store", "add", "team")
    said = staged.acc("edit", "staging", "--store", "team", "--commands", "dropdb", "--guard", "block").stdout
    assert "Guard: block on `dropdb`." in said


def test_the_undo_of_forget_reaches_the_right_store(staged):
    staged.acc("store", "add", "team", "--dir", team := staged.home / "it's ours")
    staged.acc("remember", "The team has its own.", "--name", "staging", "--store", "team")
    staged.acc("edit", staged.store / "staging.md", "--text", "Reworded.")
    undo = staged.acc("forget", team / "staging.md").stdout.split("`")[1]
    assert "Several notes go by" in staged.refused("restore", "staging.md")
    staged.run("sh", "-c", undo)
    assert (team / "staging.md").exists()
    assert "Reworded." in staged.read("staging.md")
