#!/bin/sh
# Installs acc-hooks into a private environment, links its commands, and runs `acc install`.
# Run it again to upgrade. --with-mcp adds the MCP server; every other option goes to `acc install`.
set -eu

source="$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)"
case "${XDG_DATA_HOME:-}" in /*) data="$XDG_DATA_HOME" ;; *) data="$HOME/.local/share" ;; esac
venv="$data/acc-hooks/venv"
bin="$HOME/.local/bin"
extras=""
only_looking=""

for option; do
    shift
    case "$option" in
        --with-mcp) extras="[mcp]"; continue ;;
        --dry-run | --help | -h) only_looking=yes ;;
    esac
    set -- "$@" "$option"
done

say() { printf '%s\n' "$*" >&2; }
fail() { say "Error: $*"; exit 1; }
is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

command -v git >/dev/null || fail "git is not on the PATH. Install git 2.34 or newer."
if [ -n "$only_looking" ]; then
    scratch="$(mktemp -d)"
    trap 'rm -rf "$scratch"' EXIT
    venv="$scratch/venv"
fi

# Python and uv would load modules and settings from the current folder, which may be any project.
started_in="$PWD"
cd "$source"

if ! is_new_enough "$venv/bin/python"; then
    python="$(sh "$source/scripts/find-python")" || exit 1
    if command -v uv >/dev/null; then
        uv venv --quiet --allow-existing --python "$python" "$venv"
    else
        "$python" -m venv --clear "$venv" >&2 || fail "Python could not make an environment. On Debian, install python3-venv."
    fi
fi

say "Installing acc-hooks into $venv"
if command -v uv >/dev/null; then
    uv pip install --quiet --python "$venv/bin/python" --reinstall-package acc-hooks "$source$extras"
else
    [ -x "$venv/bin/pip" ] || "$venv/bin/python" -m ensurepip --default-pip >/dev/null
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$source$extras" >&2
fi

link() {
    if [ "$(readlink "$bin/$1" || true)" = "$venv/bin/$1" ]; then
        return
    elif [ -e "$bin/$1" ] || [ -L "$bin/$1" ]; then
        say "Left $bin/$1 alone: it is not ours."
    elif [ "$1" = acc ] && other="$(command -v acc)" && [ ! -e "${other%/*}/acc-sync" ]; then
        say "Another tool's acc is on the PATH ($other), so ours is called acc-hooks."
    else
        ln -s "$venv/bin/$1" "$bin/$1"
    fi
}

if [ -z "$only_looking" ]; then
    mkdir -p "$bin"
    for name in acc acc-hooks acc-sync; do link "$name"; done
    case ":$PATH:" in *":$bin:"*) ;; *) say "Add $bin to your PATH to use the commands." ;; esac
fi
cd "$started_in"
"$venv/bin/acc-hooks" install "$@"
