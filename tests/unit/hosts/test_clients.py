import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acc_hooks.hosts import commented_json
from acc_hooks.hosts.clients import claude
from acc_hooks.hosts.clients.codex import Codex
from tests.support.machine import write

KEYS = st.sampled_from(["a", "b", "c", "é", "//"])


VALUES = st.recursive(
    st.sampled_from([2, 3, None, "x", "/* y */", "日本"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


OBJECTS = st.dictionaries(KEYS, VALUES, max_size=4)


@given(OBJECTS, OBJECTS, st.randoms(use_true_random=False))
def test_an_edit_of_commented_json_gives_the_wanted_values(old, new, chance):
    gaps = ["", "\n", " // c\n", " /* c */ ", "\n  // c\n  "]
    tokens = json.JSONEncoder(ensure_ascii=False, indent=0).iterencode(old)
    source = "// first\n" + "".join(token + chance.choice(gaps) for token in tokens) + "// last\n"
    result = commented_json.edited(source, new)
    assert json.loads(commented_json.without_comments(result)) == new
    assert result.startswith("// first\n")
    assert result.endswith("// last\n")


def test_managed_settings_that_stop_our_hooks_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(claude, "_MANAGED_FOLDERS", (str(tmp_path),))
    write(tmp_path / "managed-settings.json", '{"disableAllHooks": true}')
    write(tmp_path / "managed-settings.d/10-lift.json", '{"disableAllHooks": false}')
    assert claude.Claude().obstacles() == []
    strict = write(tmp_path / "managed-settings.d/20-strict.json", '{"allowManagedHooksOnly": true}')
    assert claude.Claude().obstacles() == [
        f"{strict} sets allowManagedHooksOnly, so your own hooks do not run."
    ]


@pytest.mark.parametrize(
    ("output", "has_failed"),
    [
        ("test result: ok. 5 passed; 0 failed; 0 ignored", False),
        ("Passed: 12, Failed: 0", False),
        ("Finished with no error", False),
        ("test result: 0 passed; 10 failed", True),
        ("0 failed\nerror: could not write the report", True),
        ("Failed: 03 of 12", True),
    ],
)
def test_codex_tells_a_failure_by_its_output(output, has_failed):
    assert bool(Codex().failed_output({"tool_response": output}, "make test")) == has_failed
