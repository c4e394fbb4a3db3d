"""What keeps noise out, and what brings a note that shares few words with the work."""

import random
import re
import sqlite3

import pytest

from benchmarks import corpus
from tests.support.machine import note

CUES = "customer charged twice; duplicate payment; double billing"


WEBHOOKS = "Stripe retries a webhook for three days, so the handler must deduplicate by event id."


def in_full(context):
    return re.findall(r"(?m)^Source: \S*/([\w-]+)\.md", context)


def named(context):
    return re.findall(r"/([\w-]+)\.md \(personal note", context)


def filler(seed, count):
    return corpus.words(random.Random(seed), count)


def test_a_long_prompt_does_not_pull_the_longest_note(user):
    user.learn("handbook", filler(0, 6000))
    for number in range(1, 12):
        user.learn(f"n{number}", filler(number, 40))
    user.learn("webhooks", WEBHOOKS, description="Deduplicate Stripe webhooks by event id")
    paste = filler(99, 500)
    assert "handbook" not in named(user.prompt(paste))
    request = "Why does the Stripe webhook handler not deduplicate by event id?"
    for number, prompt in enumerate((f"{paste}\n{request}", f"{request}\n{paste}")):
        assert named(user.prompt(prompt, session=f"long{number}"))[0] == "webhooks"


def test_text_brings_at_most_two_notes(user):
    for name in ("uploads", "exports", "thumbnails"):
        user.learn(name, f"{name}: {filler(name, 8)}", description=f"Quokka bucket quota for {name}")
    assert len(named(user.prompt("the quokka bucket quota is used up"))) == 2


@pytest.mark.parametrize(
    "prompt", ["pgbouncer", "what about pgbouncer?", "maxClientConn", "pgbouncer, pgbouncers"]
)
def test_one_shared_word_brings_no_body(user, prompt):
    user.learn("pool", "pgbouncer has maxClientConn. " * 3, description="pgbouncer maxClientConn")
    assert in_full(user.prompt(prompt)) == []


def test_a_readme_and_an_archive_are_searched_but_not_delivered(user):
    for path in ("README.md", "docs/Readme.md", "archive/old.md", "shop/_Archive/2025/old.md"):
        user.write(path, note("webhooks", WEBHOOKS + " See pay/hooks.py."))
    user.write("archive/MEMORY.md", "- [Old](old.md)\n")
    user.write("retired.md", note("retired", WEBHOOKS, status="archived", keywords="stripe"))
    assert (
        user.prompt("archive: deduplicate the stripe webhook by event id") + user.touch("pay/hooks.py") == ""
    )
    assert len(user.json("search", "deduplicate")["result"]["hits"]) == 5


def test_a_project_may_be_called_archive(user):
    user.project("archive", "git@example.invalid:acme/archive.git")
    user.acc("remember", WEBHOOKS, "--name", "webhooks", "--domain", "archive")
    assert named(user.prompt("deduplicate the stripe webhook by event id")) == ["webhooks"]


def test_of_two_near_duplicates_one_comes_in_full(user):
    user.learn("first", WEBHOOKS)
    user.learn("second", WEBHOOKS.replace("three", "four"))
    context = user.prompt("deduplicate the stripe webhook by event id")
    assert sorted(named(context)) == ["first", "second"]
    assert len(in_full(context)) == 1
    assert "nearly the same as" in context


def test_a_failed_command_that_shows_the_memory_brings_nothing(user):
    name = "stripe-webhook-retry-failure"
    user.learn(name, WEBHOOKS, description="Stripe webhook retry failure")
    outputs = {
        "ls ~/memory ~/nope": f"ls: cannot access 'nope'\n{name}.md",
        'ls "$STORE"; false': f"MEMORY.md\n{name}.md",
        "grep -rh retries ~/memory; false": WEBHOOKS,
        "grep -r retries $HOME; false": f"{user.store}/{name}.md:8:{WEBHOOKS}",
        'cat "$INDEX"; false': f"- [Stripe webhook retry failure]({name}.md) — retries",
    }
    for command, output in outputs.items():
        assert user.bash(command, f"Exit code 1\n{output}") == "", command
    assert name in user.bash("make", "Exit code 1\nerror: stripe webhook retry failure")


def test_a_passing_mention_brings_no_body_and_a_note_about_the_file_does(user):
    user.learn("aside", f"{filler(1, 150)} as in cart/total.py. {filler(2, 150)}")
    user.learn("subject", filler(3, 300), description="Why cart/sum.py rounds late")
    assert in_full(user.touch("cart/total.py")) == []
    assert in_full(user.touch("cart/sum.py")) == ["subject"]


def test_the_words_in_a_touched_path_bring_a_note(user):
    user.learn("tax", "Round once, on the total.", description="Invoice tax rounding in billing")
    assert user.touch("shipping/customer.py") == ""
    assert in_full(user.touch("docs/rounding.txt", session="s2")) == []
    context = user.touch("billing/invoice_tax_rounding.py")
    assert named(context) == ["tax"]
    assert "the words in billing/invoice_tax_rounding.py" in context


@pytest.mark.parametrize(
    "head",
    [
        f"cues: {CUES}",
        f"Cues: [{CUES.replace(';', ',')}]",
        "metadata:\n  cues:\n" + "\n".join(f"    - {cue}" for cue in CUES.split("; ")),
        f'metadata: {{type: project, cues: "{CUES}"}}',
    ],
)
def test_cues_at_either_level_are_evidence_for_ranking_and_search(user, head):
    user.write("webhooks.md", f"---\nname: webhooks\n{head}\n---\n{WEBHOOKS}\n")
    assert named(user.prompt("a customer says that they were charged twice")) == ["webhooks"]
    assert user.prompt("add a column for the customer's birthday", session="s2") == ""
    assert user.json("search", "duplicate payment")["result"]["hits"][0]["path"] == "webhooks.md"


def test_cues_bring_a_rule_that_a_short_prompt_only_implies(user):
    cues = "change the UI; restyle a button; page layout"
    user.learn("css", "Never use inline CSS. Put rules in tokens.css.", type="feedback", cues=cues)
    assert named(user.prompt("restyle the save button")) == ["css"]


def test_a_note_for_triggers_only_does_not_come_by_text_error_or_citation(user):
    user.learn("webhooks", f"{WEBHOOKS} See pay/hooks.py.", recall="triggers", keywords="idempotency")
    assert user.prompt("deduplicate the stripe webhook by event id") == ""
    assert user.bash("make", f"Exit code 1\nerror: {WEBHOOKS}") + user.touch("pay/hooks.py") == ""
    assert in_full(user.prompt("idempotency")) == ["webhooks"]


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_new_note_is_found_while_another_process_holds_the_catalog(user, lock):
    user.learn("old", keywords="quokka")
    user.acc("list")
    (cache,) = user.home.glob(".cache/acc-hooks/catalogs/personal-*.db")
    writer = sqlite3.connect(cache, isolation_level=None)
    writer.execute(f"BEGIN {lock}")
    user.learn("webhooks", WEBHOOKS)
    try:
        assert sorted(named(user.prompt("quokka: deduplicate the stripe webhook"))) == ["old", "webhooks"]
    finally:
        writer.close()


def test_a_call_that_is_already_late_still_reads_the_newest_notes(user):
    from acc_hooks.recall.cache import catalog, indexing
    from acc_hooks.stores.memory.personal import PersonalStore

    for number in range(40):
        user.write(f"d{number}/MEMORY.md", "")
    user.learn("newest")
    with user.entered(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "_LEAST_WORK_SECONDS", 0)
        patch.setattr(catalog, "build_in_background", lambda store: None)
        rows = catalog.consult(PersonalStore(str(user.store)), lambda found: found.everything(), deadline=1)
    assert "newest.md" in [row["path"] for row in rows]
    assert len(rows) < 40


def test_a_short_question_about_a_notes_subject_gets_a_pointer_and_a_strong_match_the_body(user):
    user.learn("kafka", "Consumers stall when a rebalance outlasts the poll interval.")
    context = user.prompt("what about kafka?")
    assert (named(context), in_full(context)) == (["kafka"], [])
    assert user.prompt("kafka again") == ""
    assert in_full(user.prompt("kafka consumers stall in a rebalance")) == ["kafka"]


def test_two_everyday_words_bring_no_body(user):
    user.learn("arm", "It means an image for another CPU.", description="Docker exec format error")
    assert in_full(user.prompt("format the error nicely")) == []
