"""Every byte outside the edit is kept."""

import codecs
import os
import random

import pytest

from tests.support.systems import require_posix

FORMS = {
    "utf-8": (b"", "utf-8", "", "é→😀\u2028\f"),
    "utf-8 with a mark": (codecs.BOM_UTF8, "utf-8", "", "é→😀"),
    "utf-16-le": (codecs.BOM_UTF16_LE, "utf-16-le", "", "é→😀"),
    "utf-16-be": (codecs.BOM_UTF16_BE, "utf-16-be", "", "é→😀"),
    "utf-16 without a mark": (b"", "utf-16-le", "", "é"),
    "utf-32": (codecs.BOM_UTF32_LE, "utf-32-le", "", "é😀"),
    "windows-1252": (b"", "cp1252", "", "éñü"),
    "latin-1, declared": (b"", "latin-1", "# coding: latin-1", "éü"),
    "koi8-r, declared": (b"", "koi8-r", "# -*- coding: koi8-r -*-", "жук"),
    "shift_jis, declared": (b"", "shift_jis", "# coding: shift_jis", "表ソ日"),
}
ENDINGS = [["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(8))
def test_any_edit_of_any_file_changes_only_its_own_bytes(bench, form, seed):
    mark, codec, header, letters = FORMS[form]
    rng = random.Random(f"{form}{seed}")
    endings, tab = ENDINGS[seed % 4], rng.choice(["\t", "  ", "    "])

    def function(name):
        words = ["".join(rng.choices(letters + "ab ", k=4)) + letters[0] for _ in range(3)]
        rows = [
            f"def {name}(self):  # {words[0]}",
            f"{tab}x = '{words[1]}'",
            f"{tab}return '{words[2]}'",
        ]
        return [tab + row for row in rows]

    def saved(rows):
        text = "".join(row + ending for row, ending in rows)
        return mark + (text if seed < 4 else text.removesuffix(rows[-1][1])).encode(codec)

    lines = [
        *filter(None, [header]),
        "class A:",
        *function("f"),
        "",
        *function("g"),
        "",
        *function("h"),
    ]
    rows = [(line, rng.choice(endings)) for line in lines]
    path = bench.write({"a.py": (original := saved(rows))}).root / "a.py"

    name = rng.choice("fgh")
    (read,) = bench.project.answer("read", targets=[f"A.{name}"]).passages
    assert bench.data(target=f"A.{name}", body=read.text)["files"] == []

    at, new = read.line, f"{tab * 2}x = '{letters[::-1]}'"
    body = "\n".join([lines[at - 1], new, lines[at + 1]])
    bench.edit(target=f"A.{name}", body=body.replace("\n", rng.choice(["\n", "\r\n"])))
    rows[at] = new, rows[at][1]
    assert path.read_bytes() == saved(rows)

    bench.edit(target=f"A.{name}", rename="renamed")
    rows[at - 1] = lines[at - 1].replace(f"def {name}", "def renamed"), rows[at - 1][1]
    assert path.read_bytes() == saved(rows)

    bench.edit(
        target="A.renamed", place=rng.choice(["before", "after"]), body="\n".join(function("k"))
    )
    if len(endings) == 1:
        text = path.read_bytes()[len(mark) :].decode(codec).replace(endings[0], "")
        assert "\r" not in text and "\n" not in text
        bench.edit(target="A.k", place="delete")
        assert path.read_bytes() == saved(rows)
        bench.project.ask("maintain", action="undo")
    for _ in range(3):
        bench.project.ask("maintain", action="undo")
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("saved", "held", "expected"),
    [
        (b"# coding: latin-1\nx = 1\n", "é", b"# coding: latin-1\nx = '\xe9'\n"),
        (b"# caf\xe9 \x81\nx = 1\n", "€", b"# caf\xe9 \x81\nx = '\x80'\n"),
        (b"# coding: ascii\nx = 1\n", "a", b"# coding: ascii\nx = 'a'\n"),
    ],
)
def test_text_that_the_encoding_cannot_hold_is_refused(bench, saved, held, expected):
    refusal = bench.write({"a.py": saved}).refusal(target="x", body="x = '😀'")
    assert "cannot hold '😀' (U+1F600)" in refusal
    bench.edit(target="x", body=f"x = '{held}'")
    assert bench.bytes() == {"a.py": expected}


def test_a_stray_byte_in_utf8_stays(bench):
    """Such a file is no UTF-8, so it counts as being in a legacy encoding."""
    bench.write({"a.py": "# é ".encode() + b"\xff\nx = 1\n"}).edit(target="x", body="x = 'a'")
    assert bench.bytes() == {"a.py": "# é ".encode() + b"\xff\nx = 'a'\n"}
    assert "cannot hold '😀'" in bench.refusal(target="x", body="x = '😀'")


@pytest.mark.parametrize(
    "head", ["page = '<meta charset=\"iso-8859-1\">'", "# coding: utf-8", "# ~{<:~} +AGE-"]
)
def test_ascii_is_written_as_utf8_whatever_it_mentions(bench, head):
    bench.write({"a.py": f"{head}\nx = 1\n"}).edit(target="x", body="x = 'é'")
    assert bench.bytes() == {"a.py": f"{head}\nx = 'é'\n".encode()}


def test_a_backslash_in_shift_jis_stays_one(bench):
    head = "# coding: shift_jis\ny = '\\n'\n"
    bench.write({"a.py": f"{head}x = 1\n"}).edit(target="x", body="x = '表\\t'")
    assert bench.bytes() == {"a.py": f"{head}x = '表\\t'\n".encode("shift_jis")}


def test_modes_and_links_stay(bench, tmp_path):
    require_posix("file modes")
    bench.write({"数据/a b.py": "x = 1\n", "b.py": "y = 1\n"})
    real, link, twin = bench.root / "数据/a b.py", bench.root / "link.py", tmp_path / "twin"
    real.chmod(0o755)
    link.symlink_to(real)
    twin.hardlink_to(bench.root / "b.py")
    bench.edit({"target": "link.py#x", "body": "x = 2"}, {"target": "y", "body": "y = 2"})
    assert link.is_symlink() and link.read_text() == "x = 2\n"
    assert real.stat().st_mode & 0o777 == 0o755
    assert twin.read_text() == "y = 2\n"
    assert bench.bytes().keys() == {"数据/a b.py", "b.py", "link.py"}


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root gives files away")
def test_the_owner_stays(bench):
    path = bench.write({"a.py": "x = 1\n"}).root / "a.py"
    os.chown(path, 1234, 5678)
    bench.edit(target="x", body="x = 2")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
