"""A turn's prompt and files are one query, and a delivery counts only while it is in the conversation."""

import json

import pytest

from tests.integration.recall.test_ranking import filler, in_full, named
from tests.support.machine import snapshot, write

RULE = "Take each colour from the design tokens."


@pytest.mark.parametrize(
    "cues",
    [
        "restyle; **/*.css",
        "[restyle, *.css]",
        "*.{css, scss}",
        "restyle; *.less, *.css",
        "[restyle; *.css]",
        "\n    - **/*.css",
    ],
)
def test_a_glob_among_the_cues_brings_a_rule_that_shares_no_word(user, cues):
    user.learn("colours", RULE, cues=cues)
    assert user.prompt("make the banner wider") + user.touch("web/banner.py") == ""
    context = user.touch("web/banner.css")
    assert named(context) == ["colours"]
    assert "covers web/banner.css" in context


def test_a_glob_that_many_notes_have_needs_the_prompt_too(user):
    for number in range(12):
        user.learn(f"n{number}", filler(number, 30), cues="db/**")
    user.learn("locks", "Add an index concurrently.", cues="db/**")
    assert user.touch("db/0042.sql") == ""
    assert named(
        user.prompt("speed up the slow orders report with an index", session="s2")
        + user.touch("db/0042.sql", session="s2")
    ) == ["locks"]


def test_a_rule_for_a_late_file_is_not_crowded_out_by_the_prompts_notes(user):
    user.learn("colours", RULE, cues="*.css")
    for name in ("uploads", "exports"):
        user.learn(name, description=f"Quokka bucket quota for {name}")
    assert len(named(user.prompt("the quokka bucket quota is used up"))) == 2
    assert named(user.touch("a.css")) == ["colours"]


def test_no_word_of_a_prompt_outlives_its_turn(user):
    def on_disk():
        return b"".join(snapshot(user.home / ".local/state/acc-hooks/turns").values())

    user.learn("zebu")
    user.prompt("why is the zebu late with quux22")
    assert b"zebu" in on_disk()
    assert b"quux" not in b"".join(snapshot(user.home).values())
    user.hook("Stop")
    assert on_disk() == b""


@pytest.mark.parametrize(
    ("text", "related", "unrelated"),
    [
        ("रिफ़ंड सात दिनों में ग्राहक के खाते में वापस जाता है", "ग्राहक का रिफ़ंड खाते में कब आएगा", "आज मौसम कैसा है"),
        ("ต้องปัดเศษภาษีมูลค่าเพิ่มหลังรวมยอด", "ทำไมภาษีมูลค่าเพิ่มปัดเศษผิด", "ต้องเพิ่มปุ่มใหม่"),
        (
            "يجب تقريب ضريبة الفاتورة في النهاية من أجل العميل",
            "تقريب الضريبة",
            "غير لون الزر في الصفحة من أجل الهاتف",
        ),
        ("Release 1 of 1.1 has 1 rule on rounding", "the rule on rounding", "fix(v1.1): restore guest 1"),
    ],
)
def test_words_are_whole_and_a_bare_digit_is_none(user, text, related, unrelated):
    user.learn("fact", text, description=text)
    assert user.prompt(unrelated) == ""
    assert named(user.prompt(related)) == ["fact"]


def test_a_keyword_is_found_inside_a_thai_sentence(user):
    user.learn("tax", keywords="ภาษี")
    assert in_full(user.prompt("ช่วยคำนวณภาษีให้หน่อย")) == ["tax"]


def test_a_prompt_brings_the_notes_of_a_repo_below_once_it_is_known(user):
    user.learn("port", keywords="quokka", repos="acme/shop")
    user.cwd = user.cwd.parent
    assert user.prompt("quokka") == ""
    user.touch("shop/app.py")
    assert named(user.prompt("quokka")) == ["port"]


def test_a_prompt_in_a_submodule_brings_its_parents_notes(user, remote):
    user.learn("port", keywords="quokka", repos="acme/shop")
    user.git("commit", "--allow-empty", "-m", "start")
    user.git("-c", "protocol.file.allow=always", "submodule", "add", user.store, "lib", cwd=user.cwd)
    user.cwd /= "lib"
    assert named(user.prompt("quokka")) == ["port"]


class Conversation:
    def __init__(self, user):
        self.user = user
        self.file = write(user.home / "transcript.jsonl", "")
        self.count = 0

    def add(self, kind, parent=None, **fields):
        record = {"parentUuid": f"u{self.count if parent is None else parent}", "type": kind, **fields}
        self.count += 1
        with open(self.file, "a") as file:
            print(json.dumps({**record, "uuid": f"u{self.count}"}), file=file)

    def send(self, prompt, parent=None, answered=True):
        self.prompt_id = f"p{self.count}"
        context = self.user.prompt(prompt, transcript_path=str(self.file), prompt_id=self.prompt_id)
        self.add("user", parent, promptId=self.prompt_id, message={"content": prompt})
        self.add("attachment", attachment={"content": [context]})
        if answered:
            self.add("assistant")
        return named(context)

    def work(self):
        return named(self.user.bash("true", transcript_path=str(self.file), prompt_id=self.prompt_id))


@pytest.fixture
def talk(user):
    user.learn("kept", keywords="wombat")
    user.learn("dropped", keywords="quokka")
    conversation = Conversation(user)
    assert conversation.send("wombat") == ["kept"]
    return conversation


def test_a_note_comes_again_after_esc(talk):
    assert talk.send("quokka", answered=False) == ["dropped"]
    assert talk.send("wombat and quokka", parent=3) == ["dropped"]
    assert talk.work() + talk.send("quokka once more") == []


def test_a_prompt_that_is_only_repeated_brings_nothing_twice(talk):
    assert [talk.send(prompt) for prompt in ("yes", "quokka", "yes", "quokka")] == [[], ["dropped"], [], []]


def test_after_a_rewind_to_another_prompt_it_comes_with_the_first_tool_call(talk):
    assert talk.send("quokka") == ["dropped"]
    assert talk.send("wombat and quokka", parent=3) == []
    assert [talk.work(), talk.work()] == [["dropped"], []]


def test_a_read_that_failed_does_not_count_as_seen(user):
    user.learn("fact", keywords="quokka")
    read = {"file_path": str(user.store / "fact.md")}
    user.tool("Read", read, "Claude requested permissions to read from it, but you haven't granted it yet.")
    user.tool("Read", read, {"error": {"message": "outside the workspace"}})
    assert in_full(user.prompt("quokka")) == ["fact"]
