"""Installs outside the checkout: from install.sh, a built wheel, and a git URL."""

import shutil
import sys

import pytest

from tests.conftest import INDEX_SETTINGS
from tests.support import clients
from tests.support.machine import PROJECT, TOOLS, write


@pytest.fixture
def newcomer(fresh):
    """A machine that has only Python and git, and a copy of the project."""
    fresh.env |= {
        **INDEX_SETTINGS,
        "PYTHON": sys._base_executable,
        "PATH": f"{fresh.home}/.local/bin:{TOOLS}:/usr/bin:/bin",
    }
    fresh.checkout = fresh.home / "checkout"
    litter = shutil.ignore_patterns(
        ".git", ".venv", ".clients", "*_cache", "__pycache__", "benchmarks", "tests"
    )
    shutil.copytree(PROJECT, fresh.checkout, ignore=litter)
    return fresh


def assert_main_job(machine, other):
    shutil.rmtree(machine.checkout)
    machine.learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in machine.prompt("zebra")
    machine.hook("Stop")
    machine.settle()
    assert "zebra.md" in other.sync().pulled
    assert len(list(machine.home.glob(".claude/skills/*/SKILL.md"))) == 3


def test_install_sh_upgrades_outlives_its_checkout_and_uninstalls(newcomer, machines, remote):
    user = newcomer
    theirs = write(user.home / ".local/bin/acc", "#!/bin/sh\necho another tool\n")
    theirs.chmod(0o755)
    assert (
        "`acc-hooks install --remote" in user.run(user.checkout / "install.sh", "--store", user.store).stdout
    )
    version = user.checkout / "acc_hooks/base/limits.py"
    version.write_text(version.read_text() + "UPGRADED = True\n")
    user.run(user.checkout / "install.sh", "--remote", remote)
    assert (
        "UPGRADED"
        in next(user.home.glob(".local/share/acc-hooks/venv/lib/*/*/acc_hooks/base/limits.py")).read_text()
    )
    assert_main_job(user, machines("beta").adopt(remote))
    assert "acc-hooks forget" in (user.home / ".claude/skills/acc/SKILL.md").read_text()
    assert "failed" not in user.run("acc-hooks", "doctor").stdout
    user.settle()
    assert "--with-mcp" in user.run("acc-hooks", "mcp", check=False).stderr
    said = user.run("acc-hooks", "uninstall").stdout
    assert "autoMemoryDirectory" in user.settings
    user.run("sh", "-c", said.rpartition("run: ")[2])
    assert "autoMemoryDirectory" not in user.settings
    assert list(theirs.parent.iterdir()) == [theirs]
    assert "another tool" in theirs.read_text()


def install_into_a_venv(machine, requirement, remote):
    machine.run(sys._base_executable, "-m", "venv", venv := machine.home / "venv")
    machine.run(venv / "bin/pip", "install", "-q", requirement)
    machine.run(venv / "bin/acc", "install", "--store", machine.store, "--remote", remote)
    machine.run(venv / "bin/acc", "view")


def test_from_a_git_url(newcomer, machines, remote):
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "copy"]):
        newcomer.git(*args, cwd=newcomer.checkout)
    install_into_a_venv(newcomer, f"git+file://{newcomer.checkout}", remote)
    assert_main_job(newcomer, machines("beta").adopt(remote))


@clients.needs_clients
def test_from_a_built_wheel_with_the_real_client(newcomer, machines, remote):
    newcomer.run(sys.executable, "-m", "build", "--outdir", newcomer.home / "dist", newcomer.checkout)
    install_into_a_venv(newcomer, next(newcomer.home.glob("dist/*.whl")), remote)
    other = machines("beta").adopt(remote)
    assert_main_job(newcomer, other)
    other.learn("quokka")
    other.sync()
    assert clients.claude(newcomer, "hello").sent(0).count("about quokka") == 1


def recipe(heading):
    section = (PROJECT / "docs/install.md").read_text().partition(f"# {heading}\n")[2]
    return section.partition("```sh\n")[2].partition("```")[0]


def follow_recipe(machine, heading, remote):
    for args in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "copy"]):
        machine.git(*args, cwd=machine.checkout)
    variables = {"ACC_HOOKS_REPO": f"file://{machine.checkout}", "MEMORY_REMOTE": str(remote)}
    machine.run("sh", "-ec", f'{recipe(heading)}rm -rf "$clone"', env=variables)
    shutil.rmtree(machine.checkout)
    machine.store = machine.home / ".local/share/acc-hooks/memory"


def test_the_recipe_for_ci_recalls_and_never_pushes(newcomer, machines, remote):
    laptop = machines("laptop").install("--remote", remote)
    laptop.learn("zebra", "ZEBRA", keywords="zebra")
    laptop.sync()
    follow_recipe(newcomer, "CI", remote)
    assert "ZEBRA" in newcomer.prompt("zebra")
    newcomer.learn("from-ci")
    newcomer.hook("SessionEnd")
    newcomer.settle()
    assert laptop.sync().pulled == []


def test_the_recipe_for_a_devcontainer_and_the_repair_after_a_python_upgrade(newcomer, machines, remote):
    follow_recipe(newcomer, "A devcontainer", remote)
    packages = next(newcomer.home.glob(".local/share/acc-hooks/venv/lib/python3*"))
    packages.rename(packages.with_name("python3.1"))  # as its Python now looks for another version's
    newcomer.learn("meanwhile")
    notice = newcomer.hook("SessionStart", source="startup")["systemMessage"]
    newcomer.run("sh", "-c", notice.partition("Repair it with: ")[2])
    assert "systemMessage" not in newcomer.hook("SessionStart", source="startup")
    newcomer.learn("last")
    newcomer.hook("SessionEnd")
    assert {"meanwhile.md", "last.md"} <= set(
        newcomer.git("ls-tree", "--name-only", "main", cwd=remote).split()
    )
