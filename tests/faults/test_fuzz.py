"""Whatever comes in is answered or refused. Set FUZZ_ROUNDS=20 for a longer search."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from lodemap_base import jsonc
from lodemap_base.errors import Refusal
from lodemap_index.syntax.code_lines import CodeLines
from lodemap_memory.exchange import formats
from lodemap_server.api.arguments import arguments_of
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.paging import Page
from lodemap_server.client.setup import json_edit
from lodemap_server.handlers.testing import alignment, git_diff
from lodemap_server.storage.run_store import map_path
from tests.faults.mutations import PIECES, ROUNDS, VALUES, documents, survives, texts

CART = '''import os

class Cart:
    """Holds things."""

    def total(self, tax=1):  # gross
        if tax:
            return """two
lines"""
        return [n for n in range(tax)]

def test_total():
    Cart().total()
'''
TARGETS = """
    Cart Cart.total shop.cart.Cart shop/cart.py shop/ shop/cart.py#Cart.total@1 #Cart shop/*.py
    shop/cart.py:6 shop/cart.py:13:12 shop/cart.py:3-8 shop/cart.py:3,6,7 ./shop/../shop/cart.py
""".split()
NOTE = """---
title: "Rounding: once"
kind: gotcha
tags: [money, invoices]
confidence: 80%
created: 2024-01-02T03:04:05Z
anchors:
- shop/cart.py#Cart.total
- {form: symbol, path: shop/cart.py, name: Cart}
steps: &a [one, *a]
---
Totals are rounded once.
"""
SLIMDEX = {"version": 1, "facts": [{"text": "Use cents", "tags": ["a"], "created": "2024-01-02"}]}
JSONC = (
    '{\n  // why\n  "a": [1, {"b": "//"},], /* c */\n  "mcpServers": {"x": {"args": ["y"]},},\n}\n'
)
TSCONFIG = {
    "extends": ["./tsconfig.json"],
    "references": [{"path": "./lib"}],
    "compilerOptions": {"baseUrl": ".", "rootDirs": ["."], "paths": {"@/*": ["lib/*"]}},
}
PACKAGE = {
    "name": "p",
    "main": "lib/a.js",
    "workspaces": ["lib"],
    "scripts": {"test": "jest"},
    "devDependencies": {"jest": "1"},
    "exports": {".": {"import": "./lib/a.js"}, "./*": ["./lib/*.js"]},
    "imports": {"#a": "./lib/a.js"},
}


@pytest.fixture
def shop(project):
    return project.write({"shop/cart.py": CART}).commit()


def test_targets(shop):
    def ask(target):
        rng = random.Random(target)
        tool, arguments = rng.choice(
            [
                *[(name, {"target": target}) for name in ("definition", "references", "graph")],
                *[(name, {"targets": [target]}) for name in ("read", "impact")],
                *[(name, {"path": target}) for name in ("outline", "status", "recall")],
                ("search", {"query": target, "mode": rng.choice(["auto", "symbol", "regex"])}),
                ("search", {"query": "Cart", "path": target}),
                ("edit", {"edits": [{"target": target, "place": "delete"}], "preview": True}),
                ("remember", {"text": "Small", "anchors": [target]}),
            ]
        )
        shop.ask(tool, **arguments).encode()

    assert shop.ask("definition", target=TARGETS[5]).startswith("shop/cart.py:6")
    survives(texts(TARGETS, 500), ask, Refusal)


def test_cursors(shop):
    shop.answer("remember", texts=["Use cents", "Cents are whole", "Round cents"])
    questions = [("search", {"query": "a", "mode": "text"}), ("recall", {"query": "cents"})]
    questions += [("outline", {"path": "shop/cart.py"}), ("recall", {})]
    cursors = [shop.answer(tool, **arguments, limit=1).cursor for tool, arguments in questions]
    assert all(cursors)

    def ask(cursor):
        tool, arguments = random.Random(cursor).choice(questions)
        shop.ask(tool, **arguments, limit=1, cursor=cursor)

    survives(texts(cursors, 200), ask, Refusal)


def test_pages_cover_a_list_exactly_once():
    for total, limit in ((total, limit) for total in range(12) for limit in range(1, 6)):
        seen, warnings, cursor = [], [], ""
        while not seen or cursor:
            page = Page(cursor, limit)
            seen.append(range(total)[page.start : page.stop])
            cursor = page.close(total, warnings)
        assert [n for part in seen for n in part] == list(range(total)) and not warnings


@pytest.mark.parametrize("tool", [t for t in TOOLS if t.name != "check"], ids=lambda t: t.name)
def test_each_argument_of_each_tool(shop, tool):
    usual = {"query": "Cart", "target": "Cart", "targets": ["Cart"], "text": "Use cents"}
    usual |= {"outcome": "success", "calls": [{"tool": "outline"}], "missing": "x"}
    usual |= {"edits": [{"target": "test_total", "place": "delete"}], "preview": True}
    names, rng = [argument.name for argument in arguments_of(tool.request)], random.Random(1)
    base = {name: usual[name] for name in names if name in usual}
    tries = [
        base | {name: value}
        for name in names
        for value in [2**63 - 1, *rng.choices([*VALUES, *PIECES], k=5 * ROUNDS)]
    ]
    survives(tries, lambda given: shop.ask(tool.name, **given).encode(), Refusal)


def test_diffs_align_only_equal_lines_and_account_for_all():
    old = CodeLines(CART.encode(), "python")

    def compare(text):
        new = CodeLines(text.encode(), "python")
        found = alignment.Alignment(old, new)
        assert all(new.rows[now] == old.rows[then] for now, then in found.same.items())
        assert sorted([*found.same, *(n for h in found.hunks for n in h.new)]) == list(new.rows)
        assert len(found.same) + sum(len(h.old) for h in found.hunks) == len(old.rows)
        list(map(found.is_in_place, found.hunks))

    survives(texts([CART], 300), compare)


def test_gits_diff_gives_back_any_name_and_content(shop):
    names = {f"n{name.replace('/', '_').replace(chr(0), '')[:40]}" for name in texts(PIECES, 60)}
    rng = random.Random(1)
    old = {name: rng.randbytes(rng.randrange(40)) + b"\n" * rng.randrange(3) for name in names}
    shop.write(old).commit().write({name: b"new" + old[name] for name in names})
    assert {each.path: each.old for each in git_diff.since(str(shop.root), "")} == old
    survives(
        texts(["HEAD~1", "main...HEAD", "@{1}"], 40), lambda b: shop.ask("impact", base=b), Refusal
    )


def test_the_impact_of_any_change(shop):
    survives(
        texts([CART], 25), lambda text: shop.write({"shop/cart.py": text.encode()}).ask("impact")
    )


def test_note_files(shop):
    shop.answer("remember", text="Use cents", anchors=["Cart.total"], tags=["a"], title="Money")
    exported = json.loads(shop.answer("notes.export", form="json").documents[0].text)

    def read(name, text):
        for each in formats.read(name, text, 0):
            assert bool(each.error) == (each.note is None)
            if each.note:
                formats.to_markdown(each.note), formats.export([each.note])

    def take_in(text):
        shop.answer("notes.import", documents=[{"name": "a", "text": text}])

    assert formats.read("a.md", NOTE, 0)[0].note.tags == ["money", "invoices"]
    survives(texts([NOTE], 300), lambda text: read("a.md", text))
    files = [json.dumps(each) for sample in (exported, SLIMDEX) for each in documents(sample, 150)]
    survives(files, lambda text: read("a.json", text))
    survives([*files[::5], *texts([NOTE], 30)], take_in, Refusal)
    shop.write({f".lodemap/notes/{n}.md": t.encode() for n, t in enumerate(texts([NOTE], 60, 2))})
    for tool, arguments in (
        ("recall", {"limit": 999}),
        ("recall", {"query": "cents"}),
        ("brief", {}),
    ):
        shop.ask(tool, **arguments)


def test_jsonc():
    def add(text):
        try:
            found = jsonc.parse(text)
        except (ValueError, RecursionError):
            return
        if isinstance(found, dict):
            changed = json_edit.rewritten(text, found | {"added": {"args": ["x"]}})
            assert jsonc.parse(changed) == found | {"added": {"args": ["x"]}}
            assert [c.rstrip() for c in jsonc.comments(changed)] == [
                c.rstrip() for c in jsonc.comments(text)
            ]

    assert jsonc.parse(JSONC)["a"] == [1, {"b": "//"}]
    survives(texts([JSONC], 3000), add)


@pytest.mark.parametrize("name", ["tsconfig.json", "package.json", ".lodemap.toml"])
def test_manifests_and_settings(project, name):
    imports = "".join(f"import * as m{n} from '{m}'\n" for n, m in enumerate(["@/a", "p/a", "#a"]))
    use = f"import {{a}} from './lib/a'\n{imports}m0.a; m1.a; m2.a"
    project.write({"lib/a.ts": "export const a = 1", "b.ts": use})

    def ask(text):
        project.write({name: text.encode()}).answer("references", target="a")
        project.answer("impact", targets=["a"])

    settings = 'ignore = ["*.x"]\nextensions = {".x" = "c"}\n[projects."."]\ntest = ["{report}"]\n'
    sample = {"tsconfig.json": TSCONFIG, "package.json": PACKAGE}.get(name)
    survives(texts([json.dumps(sample) if sample else settings], 40), ask, Refusal)
    survives(map(json.dumps, documents(sample, 80)) if sample else (), ask)


def test_a_cache_with_any_bytes_changed_gives_the_same_answers(shop, home):
    def answers():
        found = shop.ask("references", target="total"), shop.ask("context", query="cart total")
        shop.close()
        return found

    shop.write(
        {f"m{n}.py": f"from shop.cart import Cart\n{chr(10) * n}Cart().total()" for n in range(9)}
    )
    shop.answer("index")
    right, rng = answers(), random.Random(1)
    (path,) = (home / "cache").glob("index*.sqlite")
    whole = path.read_bytes()
    for _ in range(4 * ROUNDS):
        damaged = bytearray(whole)
        for at in rng.sample([n for n, byte in enumerate(whole) if byte], rng.choice([3, 30, 300])):
            damaged[at] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        assert answers() == right
    path.write_bytes(whole)
    with closing(sqlite3.connect(path)) as db, db:
        rows = db.execute("SELECT key, checksum, value FROM blobs ORDER BY key").fetchall()
        for (key, *_), (_, *other) in zip(rows, [*rows[2:], *rows[:2]], strict=True):
            db.execute("UPDATE blobs SET checksum = ?, value = ? WHERE key = ?", (*other, key))
    assert answers() == right


@pytest.mark.parametrize("store", ["cache/coverage", "cache/reads", "data/usage.sqlite"])
def test_other_damaged_files_cost_no_answer(shop, home, store):
    shop.answer("read", targets=["Cart"])
    shop.answer("status", view="usage")
    shop.write({map_path(str(shop.root)): b""})
    for path in [home / store] if store.startswith("data") else (home / store).iterdir():
        path.write_bytes(random.Random(1).randbytes(9000))
    shop.answer("edit", edits=[{"target": "Cart.total", "body": "def total(self): ..."}])
    assert "test_total" in shop.ask("impact") and shop.ask("status")
