#!/bin/sh
# Installs acc-hooks into a private environment, links its commands, and runs `acc install`.
# Run it again to upgrade or repair. --with-mcp adds the MCP server; every other option goes to `acc install`.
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

command -v git >/dev/null || fail "git is not on the PATH. Install git 2.34 or newer."
if [ -n "$only_looking" ]; then
    scratch="$(mktemp -d)"
    trap 'rm -rf "$scratch"' EXIT
    venv="$scratch/venv"
fi

# Python and uv would load modules and settings from the current folder, which may be any project.
started_in="$PWD"
cd "$source"

# After an upgrade, the environment's Python may be another version than the one that its packages are for.
is_sound() { "$venv/bin/python" -I "$source/hooks/works.py" 2>/dev/null; }

if ! is_sound; then
    python="$(sh "$source/scripts/find-python")" || exit 1
    for package in "$venv"/lib/*/site-packages/mcp; do
        [ ! -d "$package" ] || extras="[mcp]"
    done
    python="$("$python" -I -c 'import sys; print(sys._base_executable)')" # and not that of $venv itself
    rm -rf "$venv"
    if command -v uv >/dev/null; then
        uv venv --quiet --python "$python" "$venv"
    else
        "$python" -m venv "$venv" >&2 || fail "Python could not make an environment. On Debian, install python3-venv."
    fi
fi

say "Installing acc-hooks into $venv"
if command -v uv >/dev/null; then
    uv pip install --quiet --python "$venv/bin/python" --reinstall-package acc-hooks "$source$extras"
else
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$venv/bin/python" -m ensurepip --default-pip >/dev/null
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$source$extras" >&2
fi

was_left_by_a_move() { [ ! -e "$1" ] && readlink "$1" | grep -q '/acc-hooks/venv/bin/'; }

link() {
    if [ "$(readlink "$bin/$1" || true)" = "$venv/bin/$1" ]; then
        return
    elif was_left_by_a_move "$bin/$1"; then
        ln -sf "$venv/bin/$1" "$bin/$1"
    elif grep -qs 'from acc_hooks' "$bin/$1" && ! "$bin/$1" --help >/dev/null 2>&1; then
        ln -sf "$venv/bin/$1" "$bin/$1" # ours, from another installer, and broken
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
