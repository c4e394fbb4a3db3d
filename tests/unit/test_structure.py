"""Rules about the code itself."""

import ast
import re
from graphlib import TopologicalSorter

import grimp

from acc_hooks.hosts.registry import ALL_HOSTS
from acc_hooks.stores.registry import KINDS
from tests.support.machine import PROJECT


def compares_a_name(node, names):
    """As in `host == "codex"` or `store.kind != GraphStore.kind`."""
    if not isinstance(node, ast.Compare):
        return False
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and part.value in names:
            return True
        if isinstance(part, ast.Attribute) and ast.unparse(part).endswith("Store.kind"):
            return True
    return False


def test_no_code_compares_with_the_name_of_a_host_or_a_kind_of_store():
    names = [*KINDS, *(host.name for host in ALL_HOSTS)]
    assert compares_a_name(ast.parse('host == "codex"').body[0].value, names)
    found = [
        f"{file.relative_to(PROJECT)}:{node.lineno}"
        for file in (PROJECT / "acc_hooks").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if compares_a_name(node, names)
    ]
    assert found == []


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches that wrongly. An atomic group does the same job."""
    possessive_group = r"\)(?:[*+?]|\{+[\w,{}]+\})\+"
    sources = {path.name: path.read_text() for path in (PROJECT / "acc_hooks").rglob("*.py")}
    assert [name for name, source in sources.items() if re.search(possessive_group, source)] == []


DESTROYING = r"files\.(write|remove|exchange)|os\.(unlink|remove|replace|rename\w*|\w*truncate)"


DESTROYING += r"|shutil\.(rmtree|move|copy\w*)|.*\.(write_text|write_bytes|unlink|truncate)"


# The modules that may replace or delete a file by themselves. None of these files is a user's.
THEIR_OWN = {
    "system/files": "temporary files",
    "user/user_files": "it is the one way",
    "user/copies": "the copies",
    "system/records": "records",
    "system/log": "the log",
    "user/identity": "the machine's suffix",
    "git/cache": "records",
    "claims/sources": "its record",
    "cli/view": "the page",
    "cli/notes": "an editor's draft",
    "hosts/settings_file": "backups",
    "recall/cache/catalog": "catalogs",
    "guards/guard_list": "lists",
    "recall/giving/ledger": "a probe",
    "recall/finding/project_files": "lists",
    "recall/giving/usage": "counts",
    "session/host_copies": "copies for a host",
    "session/starting/start_pages": "pages",
    "recall/finding/turn": "its record",
    "session/picks": "its record",
    "session/writes/relay": "its requests",
    "setup/install": "the launcher",
    "setup/repos": "the folder of a fresh clone",
    "setup/rival_hooks": "its record",
    "setup/repair_copy": "our source",
    "sync/incoming/advance": "its journal",
    "sync/incoming/blocked": "its record",
    "sync/outgoing/commit": "a private index",
    "sync/expiry": "records",
    "sync/repair/git_locks": "git's locks",
    "sync/repair/heal": "markers in .git",
    "sync/repair/recovery": "git's insides",
    "sync/repo": "the rules of a new .git",
    "sync/sources/format_2": "records",
    "sync/watchdog": "a trace",
    "sync/incoming/worktree": "what a commit has, and it keeps and watches what it displaces",
}


def destroys(node):
    if isinstance(node, ast.ImportFrom):
        return any(
            re.fullmatch(DESTROYING, f"{node.module.split('.')[-1]}.{name.name}") for name in node.names
        )
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "open":
        return bool(re.search(r"'[bt]?[w+]|'r[bt]?\+", ast.unparse(node)))
    return isinstance(node, ast.Attribute) and bool(re.fullmatch(DESTROYING, ast.unparse(node)))


def test_there_is_no_other_way_to_replace_or_delete_a_users_file():
    package = PROJECT / "acc_hooks"
    found = {
        str(file.relative_to(package).with_suffix(""))
        for file in package.rglob("*.py")
        if any(map(destroys, ast.walk(ast.parse(file.read_text()))))
    }
    assert found == THEIR_OWN.keys()


def test_no_module_imports_itself_by_way_of_others():
    graph = grimp.build_graph("acc_hooks", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_a_folder_is_small_enough_to_scan():
    folders = {file.parent for file in (PROJECT / "acc_hooks").rglob("*.py")}
    assert [folder.name for folder in folders if len(list(folder.glob("[a-z]*.py"))) > 16] == []
