"""Remote URLs: safe to print, and comparable in any spelling."""

from __future__ import annotations

import re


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
    return f"{host}/{path.strip('/')}".removesuffix("/.git").removesuffix(".git").strip("/")


def short_name(url: str) -> str:
    return "/".join(identity(url).split("/")[-2:])


def same_repo(wanted: str, actual: str) -> bool:
    """Whether two identities name one repo. Hosts are ignored, as ssh aliases rename them."""
    first, *rest = wanted.split("/")
    has_host = len(rest) > 1 or (rest and "." in first)  # as in alias/owner/name, or example.org/name
    path = "/".join(rest) if has_host else wanted
    return f"/{actual}".endswith(f"/{path}")
