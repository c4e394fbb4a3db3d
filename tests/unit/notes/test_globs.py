import re

from hypothesis import assume, example, given
from hypothesis import strategies as st
from wcmatch import glob as wcmatch

from acc_hooks.notes import globs
from tests.support.texts import for_any_text


@given(
    st.lists(
        st.sampled_from(["a", "b", "/", "*", "{a,b}", "{a,{b,ab}}", "{a/b,b}", "(a)", "@", "+", "|"]),
        max_size=4,
    ),
    st.lists(st.sampled_from(["a", "b", "/", "(a)", "@", "+", "|"]), min_size=1, max_size=5),
)
def test_a_glob_matches_what_its_braces_multiplied_out_would(glob_parts, path_parts):
    glob, path = f"x/{''.join(glob_parts)}z", f"x/{''.join(path_parts)}z"
    assume(not re.search(r"[@+]\(.*\|", glob))  # an extended glob, which is refused
    expected = wcmatch.globmatch(path, glob, flags=wcmatch.GLOBSTAR | wcmatch.BRACE | wcmatch.DOTGLOB)
    assert globs.matches(globs.to_regex(glob), path) == expected
    assert not expected or "//" in path + glob or globs.needle(glob) in path


@for_any_text
@example(source="a/*.md")
@example(source="**/")
@example(source="[a\nb].md")
def test_a_glob_matches_only_paths_with_its_needle(source):
    glob = source[:30]
    regex = globs.to_regex(glob)
    if regex is None:
        return
    matched = [path for path in ("a/b.md", "a.md", "x-index.md", "é/笔记") if globs.matches(regex, path)]
    assert [path for path in matched if globs.needle(glob) not in path] == []
