"""Hard limits. Past one we skip or refuse at once, and say which."""

KIB = 1024
MIB = 1024 * KIB

NOTE_BYTES = 1 * MIB
FRONTMATTER_BYTES = 16 * KIB
NOTES_PER_STORE = 50_000
GLOBS_PER_FILE = 100
FILE_SECONDS = 10  # of CPU time, to read one file
COMMITTED_FILE_BYTES = 10 * MIB
HOOK_INPUT_BYTES = 16 * MIB
COMMAND_CHARS = 1 * MIB  # of a command line, for guards
LOG_BYTES = 256 * KIB
START_WAIT_SECONDS = 45  # the hosts are told to allow the start hook 60
EXIT_HOOK_SECONDS = 60  # the most that Claude Code allows a hook at a session's end

# Claude Code loads this much of MEMORY.md.
INDEX_LINES = 200
INDEX_CHARS = 25_000
