"""The team graph in `.agents/memory/`: one node a subsystem, merged in place under caps."""
