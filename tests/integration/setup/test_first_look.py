"""What a newcomer meets first: the help, a bare `acc`, and the agent's guidance."""

import re
import shlex
import shutil

from tests.support.machine import bare_remote, fake_token


def listed(machine, *words):
    return re.findall(r"(?m)^  ([a-z]+)  ", machine.acc(*words).stdout)


def test_help_lists_a_dozen_commands_and_those_of_the_stores_in_use(user):
    everyday = listed(user, "--help")
    assert len(everyday) == 12
    assert len(listed(user, "--all")) == len(listed(user, "--help", "--all")) == 34
    user.acc("node", "init")
    user.acc("plan", "init")
    assert listed(user, "-h") == [*everyday, "node", "plan"]
    user.acc("init")
    assert "memory" in listed(user, "--help")


def test_a_bare_acc_gives_the_one_next_step_until_there_is_none(fresh, remote):
    def next_step():
        return "".join(re.findall(r"(?m)^Next: (.*)", fresh.acc().stdout))

    assert next_step().startswith("`acc install` ")
    fresh.install()
    assert "acc install --remote URL" in next_step()
    fresh.install("--remote", remote)
    fresh.learn("key", fake_token())
    assert next_step() == "Mend the first problem above."
    fresh.write("key.md", "It is in the vault.")
    assert "acc-sync" in next_step()
    fresh.sync()
    assert next_step() == ""
    assert "Personal store: ~/memory (1 note)" in fresh.acc().stdout


def test_the_agent_is_given_one_way_to_save_and_only_the_stores_that_apply(user):
    user.acc("store", "add", "team")
    user.acc("store", "add", "client", "--repos", "client/*")
    plain = user.start(session="plain")
    assert re.findall(r"write a Markdown file in (\S+)/,", plain) == [str(user.store)]
    assert [word for word in ("client", ".agents", ".acc-memory", "Plans") if word in plain] == []
    user.acc("node", "init")
    user.acc("init")
    user.acc("plan", "init")
    guidance = user.start(session="all").split("\n\n")[0]
    assert [word in guidance for word in (".agents", ".acc-memory", "Plans", "`acc ")] == [
        True,
        True,
        True,
        False,
    ]
    assert len(guidance.replace(str(user.home), "~")) < 700


def test_the_remedy_for_a_second_owner_works_as_printed(fresh, remote, tmp_path):
    fresh.install("--remote", remote)
    fresh.acc(
        "store", "add", "work", "--remote", bare_remote(fresh, tmp_path / "w1.git"), "--repos", "acme/*"
    )
    fresh.project("other", origin="git@git.beta.invalid:beta/other.git")
    printed = re.search(r"`acc (store add .*?)`", fresh.acc("status").stdout)[1]
    fresh.acc(*shlex.split(printed.replace("URL", str(bare_remote(fresh, tmp_path / "w2.git")))))
    assert "goes to the work-2 store" in fresh.acc("status").stdout


def test_a_broken_config_is_shown_once_and_until_it_is_mended(user):
    user.acc("store", "add", "work", "--repos", "beta/*")
    file = user.home / ".config/acc-hooks/config.toml"
    for mended in (file.read_text(), ""):
        file.write_text("[sync\n")
        assert user.acc("status").stdout.count("is not valid TOML") == 1
        assert (
            sum(
                "not valid TOML" in each["message"]
                for each in user.json("doctor", check=False)["result"]["checks"]
            )
            == 1
        )
        file.write_text(mended)
        assert "TOML" not in user.acc("status").stdout
        if mended:
            assert "TOML" not in user.acc("doctor").stdout
            user.acc("store", "remove", "work")


def test_a_remote_that_has_moved_leads_to_its_remedy(fresh, remote, tmp_path):
    fresh.install("--remote", remote)
    moved = shutil.move(remote, tmp_path / "moved.git")
    fresh.acc("sync")
    assert "Next: `acc doctor`" in fresh.acc("status").stdout
    printed = re.search(r"`(git -C .*?)`", fresh.acc("doctor", check=False).stdout)[1]
    fresh.run("sh", "-c", printed.replace("URL", str(moved)))
    fresh.acc("sync", "--strict")
    assert "Next" not in fresh.acc("status").stdout


def test_notes_that_share_one_word_are_not_listed_as_alike(user):
    user.acc("remember", "The blog builds with hugo extended only", "--name", "blog-build")
    user.acc("remember", "The blog deploys by rsync to the vps", "--name", "blog-deploy")
    assert "May say the same" not in user.acc("tidy").stdout
    user.acc("remember", "The blog is deployed to the vps with rsync", "--name", "again", "--force")
    assert "May say the same" in user.acc("tidy").stdout
