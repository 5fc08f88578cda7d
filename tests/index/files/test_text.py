import random

import pytest

from lodemap_index.files.text.source import Source

TEXT = '# é\ndef größe():\n    return "ü"\n\nx = "é"; größe()\n'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip().encode(),
        *(TEXT.encode(name) for name in ("utf-8-sig", "latin-1", "utf-16", "utf-16-be", "utf-32")),
    ],
    ids=["crlf", "cr", "no final newline", "bom", "latin-1", "utf-16", "bare utf-16", "utf-32"],
)
def test_a_file_as_people_save_it_works_like_a_clean_one(project, saved):
    project.write({"a.py": saved})
    assert project.ask("read", targets=["größe"]) == 'a.py:2-3\ndef größe():\n    return "ü"'
    (use,) = project.answer("references", target="größe").references
    assert (use.line, use.column, use.end_column) == (5, 10, 15)
    assert project.answer("search", query='"ü"').total == 1


def test_a_rare_encoding_can_be_declared(project):
    project.write({"a.py": "# coding: cp866\ndef да(): ...".encode("cp866")})
    assert project.names() == {"да"}


def test_a_declared_encoding_is_used(project):
    project.write({"a.py": "# coding: cp1251\ndef привет(): ...".encode("cp1251")})
    assert project.names() == {"привет"}


@pytest.mark.parametrize(
    ("codec", "words"),
    [
        ("cp1251", "Возвращает общую сумму заказа с учётом скидки"),
        ("cp932", "割引を含めた注文の合計金額を返します"),
        ("gbk", "返回包含折扣在内的订单总金额"),
    ],
)
def test_an_encoding_that_is_not_declared_is_detected(project, codec, words):
    text = f"def total():\n    # {words}\n    return 0"
    project.write({"a.py": text.encode(codec)})
    assert project.ask("read", targets=["total"]) == f"a.py:1-3\n{text}"


def test_only_a_newline_ends_a_line(project):
    project.write({"a.py": '# a\x0cb\u2028c\x85d\n\x0c\ndef f():\n    return "\u2028"\n'.encode()})
    assert project.ask("read", targets=["f"]) == 'a.py:3-4\ndef f():\n    return "\u2028"'


@pytest.mark.parametrize(
    ("columns", "codec", "unit"),
    [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)],
)
def test_positions_and_offsets_agree_with_the_codecs(columns, codec, unit):
    text = "".join(random.Random(1).choices("a é→😀\n\x0c\u2028", k=300))
    source = Source(text.encode())
    for end in range(len(text) + 1):
        before = text[:end]
        place = before.count("\n") + 1, len(before.rpartition("\n")[2].encode(codec)) // unit + 1
        assert source.position(len(before.encode()), columns) == place
        assert source.offset(*place, columns) == len(before.encode())
