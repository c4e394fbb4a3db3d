import pytest

from acc_hooks.claims import patterns


@pytest.mark.parametrize(
    ("pattern", "identity", "is_claimed"),
    [
        ("acme/*", "example.invalid/acme/shop", True),
        ("ACME/*", "example.invalid/acme/team/api", True),
        ("acme.corp/*", "example.invalid/acme.corp/shop", True),
        ("~friend/*", "example.invalid/~friend/lib", True),
        ("acme", "example.invalid/acme/shop", True),
        ("acme/*", "example.invalid/acme-fans/shop", False),
        ("acme/shop", "example.invalid/acme/shop-ui", False),
        ("acme/shop-*", "example.invalid/acme/shop-ui", True),
        ("git.acme.invalid", "git.acme.invalid/a/b", True),
        ("*.acme.invalid", "git.acme.invalid/a/b", True),
        ("git.acme.invalid/*", "work-alias/a/b", False),
        ("git@example.invalid:acme/*", "work-alias/acme/shop", True),
        ("https://example.invalid/acme", "other.invalid/acme/shop", False),
    ],
)
def test_a_pattern_names_an_owner_a_repo_or_a_host(pattern, identity, is_claimed):
    assert patterns.covers_repo(pattern, identity) == is_claimed
