import pytest

from acc_hooks.notes.words import keywords, requests, terms
from tests.support.texts import for_any_text

ASKED = "Remember that staging is behind pgbouncer on port 6543."


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        (ASKED, requests.EXPRESS),
        ("ok, and please remember: we deploy on Tuesdays", requests.EXPRESS),
        ("Merk dir, dass wir pnpm benutzen.", requests.EXPRESS),
        ("记住：数据库迁移前要备份", requests.EXPRESS),
        ("From now on, answer in French.", requests.RULE),
        ("No! Never run `bin/db-reset.sh`.", requests.RULE),
        ("Do you remember why we chose Kafka?", ""),
        ("Remember to run the tests when you're done.", ""),
        ("Add a remember me checkbox. The app should remember the last tab.", ""),
        ("It never runs, and it always fails on CI.", ""),
        ('Change the banner to "Remember that prices exclude VAT".', ""),
        ("Fix this:\n```\n# Remember that x is 0\nalways use(x)\n```", ""),
    ],
)
def test_a_request_is_told_from_other_prompts(prompt, kind):
    assert requests.kind_of(prompt) == kind


@for_any_text
def test_search_terms_are_safe_to_quote(source):
    found = terms.terms(f"{source} zebra")
    assert found[-1] == "zebra"
    assert [term for term in found if not term or '"' in term] == []


@for_any_text
def test_a_topics_keywords_come_from_it_and_have_no_blank_spelling(source):
    for keyword in keywords.from_topic(source):
        assert keyword in source
        spellings = keywords.spellings(keyword)
        assert [] not in spellings
        assert "" not in [form for forms in spellings for form in forms]


@for_any_text
def test_a_keyword_is_named_by_a_prompt_that_quotes_it(source):
    keyword = f"{source} zebra"
    said = keywords.forms_in(f"look at {keyword} please")
    assert any("zebra" in forms and said.issuperset(forms) for forms in keywords.spellings(keyword))


@pytest.mark.parametrize(
    "forms",
    [
        "deploy deploys deployed deployment",
        "база базы базе базой базах",
        "пакет пакеты пакетом пакетов",
        "падать падает падают",
        "δεδομένα δεδομένων",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    found = terms.terms(forms)
    assert len(found) == len(forms.split())
    assert len(set(found)) == 1


@pytest.mark.parametrize(
    ("keyword", "said", "matches"),
    [
        ("partition", "partitioned", True),
        ("provisioning", "provision", True),
        ("document", "documented", True),
        ("news", "new", False),
        ("windows", "window", False),
    ],
)
def test_keyword_forms(keyword, said, matches):
    assert (keywords.base_form(keyword) == keywords.base_form(said)) == matches
