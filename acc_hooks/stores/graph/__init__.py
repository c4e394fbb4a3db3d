"""The team graph in `.agents/memory/`: one node a subsystem, merged in place under caps."""

GRAPH_FOLDER = ".agents/memory"
LEGACY_FOLDERS = (".claude/memory", ".github/memory")
