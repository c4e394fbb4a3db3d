import pytest

from acc_hooks.git import remotes


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.com:Acme/Shop.git",
        "https://me:pw@example.com/acme/shop/",
        "ssh://git@alias:22/acme/shop",
        "acme/shop",
    ],
)
def test_every_spelling_of_a_remote_is_one_repo(url):
    assert remotes.same_repo(remotes.identity(url), "example.com/acme/shop")
    assert not remotes.same_repo(remotes.identity(url), "example.com/other-acme/shop")


@pytest.mark.parametrize(
    "urls",
    [
        [
            "https://acme@dev.azure.com/acme/pay/_git/shop",
            "git@ssh.dev.azure.com:v3/acme/pay/shop",
            "https://acme.visualstudio.com/DefaultCollection/pay/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/pay/shop",
        ],
        ["https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"],
        [
            "https://git.acme.invalid/scm/pay/shop.git",
            "https://git.acme.invalid/bitbucket/scm/PAY/shop.git",
            "ssh://git@git.acme.invalid:7999/pay/shop.git",
        ],
    ],
)
def test_a_forges_spellings_are_one_repo(urls):
    assert len({remotes.identity(url) for url in urls}) == 1
    assert not remotes.same_repo(remotes.identity(urls[0]), remotes.identity(urls[0].replace("shop", "blog")))


@pytest.mark.parametrize(
    "stored", ["_git/shop", "dev.azure.com/acme/pay/_git/shop", "ssh.dev.azure.com/v3/acme/pay/shop"]
)
def test_rows_that_the_first_release_wrote_for_azure_still_match(stored):
    assert remotes.same_repo(
        remotes.identity(stored), remotes.identity("git@ssh.dev.azure.com:v3/acme/pay/shop")
    )
