# Sourced before the guard hook. It ends the hook at once unless a store has a guard or has changed (see guards/guard_list.py),
# a model is picking notes, or the call may name a store (see `telling_words` in session/guard.py). Otherwise it hands the payload on.
state="${ACC_HOOKS_STATE_HOME:-${XDG_STATE_HOME:-}}"
case "$state" in
    /*) lists="$state/acc-hooks/guards" ;;
    *) lists="$HOME/.local/state/acc-hooks/guards" ;;
esac
exists() { [ -e "$1" ]; }
has_guards() { exists "$lists"/*.on || ! exists "$lists"/*.off || exists "$lists"/../picks/* || has_changed; }
has_changed() {
    for root in "$lists"/*.root; do
        [ -e "$root" ] || continue
        [ -z "$(command -p find "$root/" -name .git -prune -o -cnewer "${root%.root}.off" -print 2>&1)" ] || return 0
    done
    return 1
}
may_name_a_store() {
    [ -s "$lists/words" ] || return 0
    while IFS= read -r word; do
        case "$call" in *"$word"*) return 0 ;; esac
    done <"$lists/words"
    return 1
}
case "$*" in *--reads*) has_guards() { false; } ;; esac
if ! has_guards; then
    call="$(command -p cat)"
    may_name_a_store || exit 0
    exec <<EOF
$call
EOF
fi
