import codecs

from acc_hooks.base import encoding
from tests.support.texts import texts


def test_reading_and_writing_back_changes_no_byte():
    for chance, source in texts():
        data = chance.choice(
            [source.encode(), source.encode("utf-8-sig"), source.encode("utf-16"), source.encode() + b"\xff"]
        )
        mixed_ends = "\r\n" in source and source.count("\r\n") != source.count("\n")
        if mixed_ends or data.startswith(codecs.BOM_UTF32_LE):  # as UTF-16 does, if it opens with a NUL
            continue
        assert encoding.encode_like(data, encoding.to_text(data)) == data


def test_a_stray_byte_costs_only_itself():
    mixed = "Überweisung 日本語 ".encode() + b"\x92\n"
    assert encoding.to_text(mixed).startswith("Überweisung 日本語")
    assert encoding.encode_like(mixed, "→ " + encoding.to_text(mixed)) == "→ ".encode() + mixed
    wide = "guard: block\n".encode("utf-16") + b"\n"
    assert encoding.to_text(wide).startswith("guard: block\n")
    assert encoding.encode_like(wide, "guard: ask\n") == "guard: ask\n".encode("utf-16")
