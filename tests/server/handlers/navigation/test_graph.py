import re

import pytest

from lodemap_server.handlers.call import Call

FILES = {
    "app/__init__.py": "",
    "app/store.py": """\
        import json
        class Store:
            def save(self, order): ...
        class DiskStore(Store):
            def save(self, order):
                write_file(json.dumps(order))
        def write_file(text):
            \"\"\"Put text on the disk.

            More words.\"\"\"
        """,
    "app/orders.py": """\
        from app.store import Store
        def place(order, store: Store):
            check(order)
            order.notify()
            store.save(order)
        def check(order):
            return recheck(order)
        def recheck(order):
            return list(map(check, order))
        """,
    "main.py": "from app.orders import place\nplace(1, None)\n",
}


@pytest.fixture
def shop(project):
    return project.write(FILES)


def test_both_directions_by_default(shop):
    assert shop.ask("graph", target="place") == (
        "app/orders.py:2 place\ncallers:\n main.py:2\ncallees:\n app/orders.py:6 check\n"
        " app/store.py:3 Store.save\n 1 call not resolved"
    )


def test_a_tree_ends_at_a_cycle(shop):
    assert shop.ask("graph", target="check", relation="callers", depth=8).split("\n")[2:] == [
        " app/orders.py:3 place",
        "  main.py:2",
        " app/orders.py:9 recheck",
        "  app/orders.py:7 check (shown already)",
    ]


def test_a_cut_keeps_the_nearest_and_counts_the_rest(shop):
    text = shop.ask("graph", target="check", relation="callers", depth=3, limit=2)
    assert text.endswith(" app/orders.py:9 recheck\n cut short: 2 of 4; raise limit")


def test_implementations(shop):
    assert shop.ask("graph", target="Store.save", relation="implementations").endswith(
        "app/store.py:5 DiskStore.save"
    )


def test_a_path_goes_through_an_override_or_says_how_far_it_looked(shop):
    assert shop.ask("graph", target="place", to="write_file").split("\n")[2:] == [
        " app/store.py:3 Store.save",
        " app/store.py:5 DiskStore.save (override)",
        " app/store.py:7 write_file",
    ]
    assert "no path through all 2 symbols" in shop.ask("graph", target="check", to="place")
    assert "give it as `to`" in shop.refusal("graph", target="place", relation="paths")


def test_a_files_imports_and_dependents(shop):
    assert shop.ask("graph", target="app/store.py") == (
        "app/store.py\nimports: none found\n external: json\ndependents:\n app/orders.py:1"
    )
    assert shop.ask("graph", target="main.py", relation="imports", depth=2).endswith(
        " app/orders.py\n  app/store.py"
    )


def test_dependents_where_nothing_is_imported(project):
    project.write(
        {
            "a.go": "package p\nfunc A() { B() }",
            "b.go": "package p\nfunc B() {}",
            "c.go": "package p",
        }
    )
    assert project.ask("graph", target="b.go", relation="dependents").endswith(
        "dependents:\n a.go:2"
    )
    assert project.ask("graph", target="a.go", relation="imports").endswith("imports:\n b.go")
    assert "ask `graph`" in project.refusal("references", target="b.go")


def test_a_seed_in_words_says_what_it_was_taken_for_but_a_misspelt_name_is_refused(shop):
    assert shop.ask("graph", target="put text on disk").startswith(
        "took 'put text on disk' for app/store.py#write_file"
    )
    assert "did you mean place" in shop.refusal("graph", target="plase")
    assert shop.ask("graph", target="save").startswith("ambiguous: 2 candidates")


def test_mermaid_from_a_symbol_and_under_a_folder(shop):
    assert shop.ask("graph", target="check", mermaid=True) == (
        'flowchart LR\n n0["check"]\n n1["place"]\n n2["recheck"]\n n1 --> n0\n n2 --> n0\n n0 --> n2'
    )
    assert (
        shop.ask("graph", target=".", mermaid=True)
        == 'flowchart LR\n n0["main.py"]\n n1["app/"]\n n0 --> n1'
    )
    assert shop.ask("graph", target="app") == "app/orders.py -> app/store.py (1 file)"


def test_a_name_stays_text_in_mermaid(project):
    project.write({"a.test.js": 'function f() {}\nit(`"] --> x; %%{init}<b>`, () => f());'})
    lines = project.ask("graph", target="f", mermaid=True).split("\n")
    assert all(
        re.fullmatch(r'flowchart LR| n\d\["[^"<>%{\]]*"\]| n\d --> n\d', line) for line in lines
    )
    assert len(lines) == 4


def test_read_includes_only_what_is_asked_for(shop):
    assert shop.ask("read", targets=["write_file"], include=["signature", "callers"]) == (
        "app/store.py:7-10\ndef write_file(text)\nPut text on the disk.\ncallers:\n app/store.py:6 DiskStore.save"
    )
    text = shop.ask("read", targets=["check"], include="body,callees,imports,dependents")
    assert text == (
        "app/orders.py:6-7\ndef check(order):\n    return recheck(order)\n"
        "callees:\n app/orders.py:8 recheck\nimports:\n app/store.py\ndependents:\n main.py:1"
    )


def test_a_section_of_read_is_capped(shop):
    shop.write(
        {
            "many.py": "from app.orders import place\n"
            + "".join(f"def f{n}(): place()\n" for n in range(40))
        }
    )
    assert "cut short: 12 of 41" in shop.ask("read", targets=["place"], include=["callers"])


def test_the_root_outline_names_the_most_central_symbols(shop):
    shop.write(
        {
            f"use{n}.py": "from app.store import write_file\ndef check(): ...\ncheck()"
            for n in range(4)
        }
    )
    central = [found.name for found in shop.answer("outline").central]
    assert central[0] == "write_file" and "check" not in central
    assert not shop.answer("outline", path="app").central


def test_a_large_root_is_first_outlined_in_part_by_a_daemon(shop, monkeypatch):
    whole = shop.answer("outline")
    monkeypatch.setattr("lodemap_server.handlers.navigation.outline._MANY_FILES", 1)
    assert shop.answer("outline") == whole
    monkeypatch.setattr(Call, "server_mode", property(lambda _: "daemon", lambda *_: None), False)
    first = shop.answer("outline")
    assert first.not_searched and not first.central and not first.size.symbols
    assert (first.size.files, first.size.lines) == (whole.size.files, whole.size.lines)
    assert shop.answer("outline") == whole


def test_a_batch_answers_in_order_and_each_call_fails_alone(shop):
    calls = [
        {"tool": "definition", "arguments": {"target": "place"}},
        {"tool": "definition", "target": "nope"},
        {"tool": "batch", "calls": []},
        {"tool": "maintain"},
        '{"tool": "read", "args": {"targets": "main.py:2-2"}}',
    ]
    parts = re.split(r"\[\d\] ", shop.ask("batch", calls=calls))[1:]
    assert parts[0] == "definition\napp/orders.py:2-5 def place(order, store: Store)\n"
    assert "error: no symbol 'nope'" in parts[1] and "batches do not nest" in parts[2]
    assert "a batch runs only" in parts[3] and parts[4] == "read\nmain.py:2\nplace(1, None)"
    assert "from 1 to 20 calls" in shop.refusal("batch", calls=calls * 5)
