from acc_hooks.stores.local import entries
from tests.support.texts import texts


def test_no_entry_can_forge_or_swallow_a_heading():
    for _, source in texts():
        memory = entries.with_entry(
            entries.with_entry("", "2026-01-01", f"x\n{source}"), "2026-01-02", "last"
        )
        assert [part.title for part in entries.parts_of(memory)] == ["2026-01-01", "2026-01-02"]
