"""Remote URLs: safe to print, and comparable in any spelling."""

import os
import re

LOCAL = "file:"  # starts the address of a remote that is a path on this machine
_AZURE = "dev.azure.com"
_AZURE_SSH_PARTS = 4  # v3/organisation/project/repo
_HAVE_NO_SCM_FOLDER = ("gitlab.com", _AZURE)  # there, `scm` would be a group's name


def without_credentials(text: str) -> str:
    """Remove the user, password and query of every URL in a text. An ssh user name stays."""
    if "://" not in text:
        return text
    text = re.sub(r"(?i)\b(ssh://[^/@:\s]+):[^\s]*@", r"\1@", text)
    text = re.sub(
        r"(?i)\b((?:https?|ftps?|git)://)(?:[^/\s'\"]*|[^/:\s'\"]*:(?!\d+/)[^\s'\"]*)@", r"\1", text
    )
    return re.sub(r"(?i)\b(https?://[^\s?'\"]+)\?[^\s'\"]*", r"\1", text)


def identity(url: str) -> str:
    """Reduce a URL to `host/owner/name`, in lower case. A bare `owner/name` stays as it is."""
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
    if is_of_folder(url):
        return url
    return "/".join(identity(url).split("/")[-2:])


def same_repo(wanted: str, actual: str) -> bool:
    """Whether two identities name one repo. Hosts are ignored, as ssh aliases rename them."""
    if is_of_folder(wanted) or is_of_folder(actual):
        return wanted == actual
    first, *rest = wanted.split("/")
    has_host = len(rest) > 1 or (rest and "." in first)  # as in alias/owner/name, or example.org/name
    path = "/".join(rest) if has_host else wanted
    return f"/{actual}".endswith(f"/{path}")


def is_among(wanted: list[str], actual: list[str]) -> bool:
    return any(same_repo(one, other) for one in wanted for other in actual)


def is_local(url: str) -> bool:
    return url.startswith(LOCAL) or ":" not in url.partition("/")[0]


def address(url: str, folder: str) -> str:
    """A remote's identity, or `file:` and its absolute path. `folder` is that of the repo which names it."""
    if not is_local(url):
        return identity(url)
    path = os.path.expanduser(url.removeprefix("file://"))
    return LOCAL + os.path.normpath(os.path.join(folder, path))


def owner(remote_address: str) -> str:
    """The host and the first part of the path. Of a local remote, it is the folder that holds it."""
    holder = os.path.dirname(remote_address) or remote_address
    if remote_address.startswith(LOCAL):
        return holder
    return "/".join(holder.split("/")[:2])


def of_folder(shown_folder: str) -> str:
    """What stands for the identity of a project without a remote, given its folder from `~` on."""
    plain = re.sub(r"[\s,，、;；|`*{}:@%]", lambda sign: f"%{ord(sign[0]):x}", shown_folder.lower())
    if plain.startswith("~"):
        return plain
    return f"~root{plain}"


def is_of_folder(project_identity: str) -> bool:
    return project_identity.startswith(("~/", "~root/"))
