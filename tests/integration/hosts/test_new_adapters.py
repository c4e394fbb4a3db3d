"""A new host, and a new kind of store, each cost one file and one entry in a registry."""

import shutil

import pytest

from tests.support import builds
from tests.support.machine import PROJECT, bare_remote, note, write

ADAPTERS = PROJECT / "tests/adapters"


def register(package, adapter, class_name, after, entry):
    shutil.copy(ADAPTERS / f"{adapter}.py", package)
    registry = package / "registry.py"
    source = f"from acc_hooks.{package.name}.{adapter} import {class_name}\n{registry.read_text()}"
    assert after in source
    registry.write_text(source.replace(after, f"{after} {entry},"))


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    source = tmp_path_factory.mktemp("extended") / "source"
    for folder in ("acc_hooks", "hooks", "skills", "scripts"):
        shutil.copytree(PROJECT / folder, source / folder)
    for file in ("install.sh", "pyproject.toml", "README.md"):
        shutil.copy(PROJECT / file, source)
    register(source / "acc_hooks/hosts", "otter", "Otter", "    Cursor(),", "Otter()")
    register(source / "acc_hooks/stores", "recipes", "RecipeStore", "    PlansStore,", "RecipeStore")
    with open(source / "acc_hooks/stores/checks/kinds.py", "a") as kinds:
        kinds.write("from acc_hooks.stores import recipes\n")
        kinds.write("CHECKERS['recipes'] = Checker(recipes.findings, lambda *_: None)\n")
    return builds.installed(source)


@pytest.fixture
def cook(fresh, extended):
    """A machine with the new host wired, and two stores of the new kind."""
    fresh.using(extended).install("--host", "otter").project(files=["oven.py"])
    soup = note("borscht", "Grate the beets.", keywords="borscht", serves=4)
    write(fresh.home / "recipes/soup/borscht.md", soup)
    write(fresh.home / "recipes/cake/stollen.md", note("stollen", "Bake it slowly.", paths="oven.py"))
    return fresh


def fire(cook, event, **fields):
    command = cook.hook_command(event, cook.home / ".otter/otter.json")
    return cook.hook(event, command=command, **fields)


def test_install_doctor_and_uninstall_know_the_new_host(cook):
    assert "Otter: 4 hooks" in cook.acc("doctor", check=False).stdout
    cook.acc("uninstall", "--host", "otter")
    assert not (cook.home / ".otter/otter.json").exists()


def test_the_new_hosts_hooks_deliver_from_each_new_store(cook):
    assert "The soup recipes go in" in fire(cook, "Hello")["tell"]
    assert "Grate the beets." in fire(cook, "Asked", prompt="make borscht")["tell"]
    read = {"tool_name": "peek", "tool_input": {"path": "oven.py"}}
    assert "Bake it slowly." in fire(cook, "ToolDone", **read)["tell"]


def test_check_applies_the_new_stores_own_rule(cook):
    (finding,) = cook.findings("--store", "recipes")
    assert finding["file"].endswith("cake/stollen.md")
    assert finding["message"] == "It does not say how many it serves."


def test_commands_tell_the_new_stores_apart_by_name(cook):
    (listed,) = cook.json("list", "--store", "soup recipes")["result"]["notes"]
    assert (listed["store"], listed["path"]) == ("soup recipes", "borscht.md")
    assert "Cake recipes store:" in cook.acc("status").stdout


def test_a_stop_syncs_each_store_of_the_new_kind(cook):
    remotes = {}
    for name in ("soup", "cake"):
        remotes[name] = bare_remote(cook, cook.home / f"{name}.git")
        cook.git("init", "-q", "-b", "main", cwd=cook.home / "recipes" / name)
        cook.git("remote", "add", "origin", remotes[name], cwd=cook.home / "recipes" / name)
    fire(cook, "Goodbye")
    cook.settle()
    assert "borscht.md" in cook.git("ls-tree", "--name-only", "main", cwd=remotes["soup"])
    assert "stollen.md" in cook.git("ls-tree", "--name-only", "main", cwd=remotes["cake"])
