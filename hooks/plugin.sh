#!/bin/sh
# The plugin's way in. A plugin cannot install Python packages, so this finds the Python that has ours.
# Usage: plugin.sh start|more|prompt|guard|tools|stop [--part N]

run() {
    [ "$moment" != start ] || "$1" -I "$scripts/works.py" </dev/null || return 0
    [ "$moment" != more ] || moment=start
    exec "$1" -I "$scripts/$moment.py" --plugin --part "$part"
}
moment="$1"
part="${3:-1}"

# A relative PATH folder or link must not be looked up in the project.
case "$0" in /*) scripts="${0%/*}" ;; *) scripts="$PWD/${0%/*}" ;; esac
cd / || exit 0
. "$scripts/folders.sh"
[ "$moment" != guard ] || . "$scripts/no-guards.sh"

private="${XDG_DATA_HOME:-$HOME/.local/share}/acc-hooks/venv/bin/python"
[ -x "$private" ] && run "$private"

for command in "$(command -v acc-hooks)" "$HOME/.local/bin/acc-hooks"; do
    [ -x "$command" ] || continue
    # The script that pip wrote names its Python on the first line, or sits beside it.
    read -r first <"$command"
    case "$first" in '#!'/*python*) [ -x "${first#??}" ] && run "${first#??}" ;; esac
    if target="$(readlink "$command")"; then
        case "$target" in /*) command="$target" ;; *) command="${command%/*}/$target" ;; esac
    fi
    [ -x "${command%/*}/python" ] && run "${command%/*}/python"
done

told="${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/acc-hooks}/told-how-to-install"
was_installed() { [ -d "${private%/*}" ] || [ -L "$HOME/.local/bin/acc-hooks" ]; }
is_first_time() { mkdir -p "${told%/*}" && mkdir "$told" 2>/dev/null; }
if [ "$moment" = start ] && { was_installed || is_first_time; }; then
    root="$(cd "$scripts/.." && pwd | sed 's/[\\"]/\\&/g')"
    printf '{"systemMessage": "The acc-hooks plugin needs its Python package. Install it with: sh %s"}\n' "'$root/install.sh'"
fi
exit 0
