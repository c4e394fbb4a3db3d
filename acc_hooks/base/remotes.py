"""Remote URLs: safe to print, and comparable in any spelling."""

from __future__ import annotations

import re

_AZURE = "dev.azure.com"
_AZURE_SSH_PARTS = 4  # v3/organisation/project/repo
_HAVE_NO_SCM_FOLDER = ("gitlab.com", _AZURE)  # there, `scm` would be a group's name


def without_credentials(text: str) -> str:
    """`text` with the user, password and query of every URL in it removed. An ssh user name stays."""
    if "://" not in text:
        return text
    text = re.sub(r"(?i)\b(ssh://[^/@:\s]+):[^\s]*@", r"\1@", text)
    text = re.sub(
        r"(?i)\b((?:https?|ftps?|git)://)(?:[^/\s'\"]*|[^/:\s'\"]*:(?!\d+/)[^\s'\"]*)@", r"\1", text
    )
    return re.sub(r"(?i)\b(https?://[^\s?'\"]+)\?[^\s'\"]*", r"\1", text)


def identity(url: str) -> str:
    """`host/owner/name` in lower case. A bare `owner/name` stays as it is."""
    rest = without_credentials(url.strip()).lower().removeprefix("repo:").strip()
    if "://" in rest:
        host, _, path = rest.partition("://")[2].partition("/")
    elif ":" in rest.partition("/")[0]:
        host, _, path = rest.partition(":")
    else:
        host = ""
        path = rest
    host = host.rpartition("@")[2].partition(":")[0]
    whole = f"{host}/{path.strip('/')}".removesuffix("/.git").removesuffix(".git").strip("/")
    return _without_forge_parts(whole)


def _without_forge_parts(identity: str) -> str:
    """Azure DevOps and Bitbucket Server put words in a path that differ between https and ssh."""
    host, *parts = identity.split("/")
    if host in ("ssh.dev.azure.com", "vs-ssh.visualstudio.com"):
        host = _AZURE
    elif host.endswith(".visualstudio.com"):
        parts = [host.partition(".")[0], *(part for part in parts if part != "defaultcollection")]
        host = _AZURE
    if host == _AZURE and parts[1:2] == ["_git"]:  # a project with one repo of the same name
        parts = [parts[0], *parts[2:], *parts[2:]]
    if parts[:1] == ["v3"] and len(parts) == _AZURE_SSH_PARTS:
        parts = parts[1:]
    if parts[-3:-2] == ["scm"] and "." in host and host not in _HAVE_NO_SCM_FOLDER:
        parts = parts[-2:]
    return "/".join(part for part in (host, *parts) if part != "_git")


def short_name(url: str) -> str:
    return "/".join(identity(url).split("/")[-2:])


def same_repo(wanted: str, actual: str) -> bool:
    """Whether two identities name one repo. Hosts are ignored, as ssh aliases rename them."""
    first, *rest = wanted.split("/")
    has_host = len(rest) > 1 or (rest and "." in first)  # as in alias/owner/name, or example.org/name
    path = "/".join(rest) if has_host else wanted
    return f"/{actual}".endswith(f"/{path}")


def is_among(wanted: list[str], actual: list[str]) -> bool:
    return any(same_repo(one, other) for one in wanted for other in actual)
