import re

import pytest

from tests.support.machine import line, note


def tidied_keywords(user, hooks, opening=""):
    """Beside enough unrelated notes for tidy to go by words."""
    hooks = [*hooks, *(f"lone{number}" for number in range(31))]
    for number, hook in enumerate(hooks):
        user.write(f"n{number}.md", note(f"n{number}", hook, hook))
    user.write("MEMORY.md", opening + "".join(line(f"n{number}", hook) for number, hook in enumerate(hooks)))
    user.acc("tidy", "--apply")
    return sorted(re.findall(r"-index.md\) \| (.*) \|", user.read()))


def test_tidy_chooses_whole_telling_words(user):
    hooks = [f"マイグレーションは{number}回" for number in range(7)]
    hooks += [f"セッションの{number}" for number in range(7)]
    hooks += [f"verified and pinned on commit w{number}" for number in range(7)]
    assert tidied_keywords(user, hooks) == ["セッション", "マイグレーション"]
    assert user.prompt("I verified it, please commit").count("domain index") == 0


@pytest.mark.parametrize("heading", ["Always read these", "Kafka: READ FIRST", "必ず読む"])
def test_tidy_leaves_what_is_always_to_be_read(user, heading):
    opening = f"# Memory\n\n## {heading}\n\n### Brokers\n\n"
    assert tidied_keywords(user, ["kafka"] * 7, opening) == []


@pytest.mark.parametrize("heading", ["Kafka", "Other"])
def test_tidy_keeps_entries_with_the_text_above_them(user, heading):
    caveat = "Everything below is about the OLD cluster."
    tidied_keywords(user, ["kafka lag"] * 7, f"# Memory\n\n## {heading}\n\n{caveat}\n\n")
    indexes = [path.read_text() for path in user.store.glob("*.md") if "](" in path.read_text()]
    with_entries = [source for source in indexes if "— kafka lag" in source]
    assert [source.count(caveat) for source in with_entries] == [1]
    assert "".join(indexes).count(caveat) == 1
    assert (caveat in user.read()) == (heading == "Other")
