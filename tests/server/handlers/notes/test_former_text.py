"""Anchors that were made when a Cyrillic file was still read as Windows-1252."""

import pytest

SAVED = 'def total():\n    return "Возвращает общую сумму заказа с учётом скидки"\n'.encode(
    "cp1251"
)


@pytest.mark.parametrize("target", ["total", "shop/a.py", "shop/a.py:2-2", "shop/"])
def test_they_stay_live_until_their_code_changes(project, target):
    # As UTF-8, this is the very text that the earlier decoding gave.
    project.write({"shop/a.py": SAVED.decode("cp1252").encode()})
    project.answer("remember", text="It is a label", kind="digest", anchors=[target])
    project.write({"shop/a.py": SAVED})
    assert "Возвращает" in project.ask("read", targets=["total"])
    assert [note.state for note in project.answer("recall").notes] == ["live"]
    project.write({"shop/a.py": SAVED.replace("общую".encode("cp1251"), b"")})
    assert [note.state for note in project.answer("recall").notes] == ["stale"]
