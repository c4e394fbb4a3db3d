# Sourced before a hook. It names the XDG folders that are not pinned yet, so that Python need not work them out.
export ACC_HOOKS_CONFIG_HOME="${ACC_HOOKS_CONFIG_HOME:-${XDG_CONFIG_HOME:-$HOME/.config}}"
export ACC_HOOKS_DATA_HOME="${ACC_HOOKS_DATA_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}}"
export ACC_HOOKS_STATE_HOME="${ACC_HOOKS_STATE_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}}"
export ACC_HOOKS_CACHE_HOME="${ACC_HOOKS_CACHE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}}"
