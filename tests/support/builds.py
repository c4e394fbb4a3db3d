"""Another copy of the source, installed by itself: a past release, or today's with files added."""

import subprocess
import sys
import sysconfig

import pytest

from tests.support.machine import PROJECT, write

FIRST_RELEASE = "1089ab9"
SECOND_RELEASE = "aa91193"
NO_HISTORY = "this copy of the project has no git history"
_ENTRY_POINTS = {"acc": "main", "acc-hooks": "main", "acc-sync": "sync"}


def installed(source):
    """The folder of commands of an environment that has this source, and the dependencies of the tests' own."""
    venv = source.with_name(f"{source.name}-venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    write(packages / "source.pth", f"{source}\n{sysconfig.get_path('purelib')}\n")
    for name, module in _ENTRY_POINTS.items():
        program = f"#!{venv}/bin/python\nfrom acc_hooks.cli.{module} import main\nmain()\n"
        write(venv / "bin" / name, program).chmod(0o755)
    return venv / "bin"


def release(revision, folder):
    command = ["git", "-c", "safe.directory=*", "-C", PROJECT, "archive", revision]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip(NO_HISTORY)
    (folder / revision).mkdir()
    subprocess.run(["tar", "-xf", "-"], input=archive.stdout, cwd=folder / revision, check=True)
    return installed(folder / revision)
