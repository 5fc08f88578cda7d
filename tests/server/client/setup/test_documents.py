"""A host's file changes only where it has to."""

import codecs
import json
import random
import tomllib

import pytest

from lodemap_base import jsonc
from lodemap_server.client.setup import json_edit, toml_edit
from lodemap_server.client.setup.documents import SettingsDocument, Unusable

WORDS = ["a", "b", "//c", "/* d */", 'e"', "f,]", "é😀", "g\\", "\u2028"]


def some_value(chance, depth):
    kind = chance.randrange(5 if depth else 2)
    size = chance.randrange(4)
    if kind < 2:
        return chance.choice([*WORDS, 2, 2.5, None, False])
    if kind == 2:
        return [some_value(chance, depth - 1) for _ in range(size)]
    return {key: some_value(chance, depth - 1) for key in chance.sample(WORDS, size)}


def as_typed(chance, value):
    def gap():
        number = chance.randrange(999)
        return chance.choice(["", " ", "\n  ", "\n\t", f" // {number}, }}\n", f'/* "{number} */'])

    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    labelled = value.items() if isinstance(value, dict) else [(None, each) for each in value]
    members = [
        gap()
        + (f"{json.dumps(key)}{gap()}:{gap()}" if key else "")
        + as_typed(chance, each)
        + gap()
        for key, each in labelled
    ]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    last_comma = "," * bool(members and chance.randrange(3) == 0)
    return opening + ",".join(members) + last_comma + gap() + closing


@pytest.mark.parametrize("seed", range(4))
def test_any_json_can_be_rewritten_and_an_addition_loses_no_comment(seed):
    chance = random.Random(seed)
    for _ in range(150):
        before, other = (
            {key: some_value(chance, 3) for key in chance.sample(WORDS, 2)} for _ in "ab"
        )
        text = as_typed(chance, before)
        assert jsonc.parse(text) == before
        assert jsonc.parse(json_edit.rewritten(text, other)) == other
        added = json_edit.rewritten(text, before | {"new": {"x": ["y"]}})
        assert jsonc.comments(added) == jsonc.comments(text)
        assert jsonc.comments(json_edit.rewritten(added, before)) == jsonc.comments(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  "n": 1\n}'),
        ('{"a": 0}', '{"a": 0, "n": 1}'),
        ('{\n\t"a": 0 // why\n}\n', '{\n\t"a": 0, // why\n\t"n": 1\n}\n'),
        ('{\n    "a": 0,\n    // "b": 0,\n}', '{\n    "a": 0,\n    // "b": 0,\n    "n": 1,\n}'),
        ("{\n  // nothing yet\n}", '{\n  // nothing yet\n  "n": 1\n}'),
    ],
)
def test_a_member_follows_the_files_style_and_leaves_without_a_trace(before, after):
    data = jsonc.parse(before)
    assert json_edit.rewritten(before, data | {"n": 1}) == after
    assert json_edit.rewritten(after, data) == before


def test_both_of_two_members_with_one_key_go():
    assert json_edit.rewritten('{"a": 1, "b": 2, "a": 3}', {"b": 2}).replace(" ", "") == '{"b":2}'


@pytest.mark.parametrize(
    "text", ["{", "[]", "{,}", '{"a": NaN}', '{"a": 1} x', "{/* open", "[" * 9999]
)
def test_what_is_no_json_object(text):
    with pytest.raises(Unusable):
        SettingsDocument(text.encode(), is_toml=False).data  # noqa: B018


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (b"", "cp1252"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encoding_and_line_endings_stay(mark, encoding, newline):
    def saved(text):
        return mark + text.replace("\n", newline).encode(encoding)

    document = SettingsDocument(saved('{\n  "a": 0 // café\n}\n'), is_toml=False)
    assert document.holding({"a": 0, "n": 1}).content == saved(
        '{\n  "a": 0, // café\n  "n": 1\n}\n'
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # why\n',
        '[mcp_servers.b]\ncommand = "b"\n\n# about p\n[p]\nx = 1\n',
        'mcp_servers.b.command = "b"\nz = 1\n',
        "[mcp_servers]\nb = { command = 'b' }\n",
        'mcp_servers = { b = { command = "b" } } # inline\n',
        'a = """\n[mcp_servers.lodemap]\n# text\n"""\n[[list]]\nx = 1\n[[list]]\nx = [\n  2,\n]\n',
    ],
)
def test_a_toml_table_comes_and_goes(text):
    before = tomllib.loads(text)
    entry = {"command": 'C:\\a "b"\\é😀', "args": ["mcp"], "env": {"A": "1"}}
    wanted = before | {"mcp_servers": before.get("mcp_servers", {}) | {"lodemap": entry}}
    added = toml_edit.rewritten(text, wanted)
    assert tomllib.loads(added) == wanted
    assert toml_edit.rewritten(added, before) == text


def test_a_toml_entry_is_mended_in_place_and_the_comments_below_it_outlive_it():
    entry = (
        '[mcp_servers."lodemap"]\ncommand = "a#b" # mine\n\n[mcp_servers.lodemap.env]\nA = "1"\n'
    )
    rest = "\n# about p\n[p]\nx = 1\n"
    wanted = tomllib.loads(entry + rest)
    wanted["mcp_servers"]["lodemap"] |= {
        "command": "new",
        "args": ["mcp"],
        "env": {"A": "1", "B": "2"},
    }
    assert toml_edit.rewritten(entry + rest, wanted) == (
        '[mcp_servers."lodemap"]\ncommand = "new" # mine\nargs = ["mcp"]\n\n'
        '[mcp_servers.lodemap.env]\nA = "1"\nB = "2"\n' + rest
    )
    assert toml_edit.rewritten(entry + rest, {"p": {"x": 1}}) == rest
