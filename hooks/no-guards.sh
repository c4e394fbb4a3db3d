# Sourced before the guard hook. It ends the hook at once if no store has a guard: see recall/guard_list.py.
state="${ACC_HOOKS_STATE_HOME:-${XDG_STATE_HOME:-}}"
case "$state" in
    /*) lists="$state/acc-hooks/guards" ;;
    *) lists="$HOME/.local/state/acc-hooks/guards" ;;
esac
exists() { [ -e "$1" ]; }
if exists "$lists"/*.off && ! exists "$lists"/*.on; then
    command -p cat >/dev/null # so that the host's write does not fail
    exit 0
fi
