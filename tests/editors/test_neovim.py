"""The plug-in, in a real Neovim."""

import json
import subprocess
from pathlib import Path

import pytest

from lodemap_index.languages.registry import LANGUAGES
from tests.editors.shop import CHECKOUT, notes_of, recipe, require_that
from tests.index.libraries.python_installs import environment, install
from tests.support.notes import opened, save
from tests.support.processes import require


@pytest.fixture
def nvim(shop, tmp_path):
    """Runs Lua in a Neovim that is set up as the manual says."""
    require("nvim")
    is_old = subprocess.call(["nvim", "--clean", "--headless", "+exe 'cquit' !has('nvim-0.11')"])
    require_that(not is_old, "Neovim 0.11 or later")
    init = tmp_path / "init.lua"
    init.write_text(recipe("Neovim", "lua").replace("/path/to/lodemap", str(CHECKOUT)))
    driver = Path(__file__).with_name("neovim_driver.lua")
    with subprocess.Popen(
        ["nvim", "--clean", "-n", "-u", init, "--headless", "-l", driver],
        cwd=shop.root,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:

        def run(lua):
            print(json.dumps(lua), file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            assert reply["ok"], reply["result"]
            return reply.get("result")

        yield run


def test_navigation(nvim):
    nvim("open('app.py', 5, 'total'); vim.lsp.buf.definition()")
    nvim("wait_for(function() return vim.fn.expand('%:t') == 'cart.py' end)")
    assert nvim("return vim.api.nvim_win_get_cursor(0)") == [11, 8]
    nvim("open('shop/cart.py', 11, 'total')")
    uses = nvim("return listed_by(vim.lsp.buf.references)")
    assert sorted(use[:2] for use in uses) == [["app.py", 5], ["shop/cart.py", 11]]
    outline = [text for *_, text in nvim("return listed_by(vim.lsp.buf.document_symbol)")]
    assert outline[0].startswith("[Class] Cart") and outline[-1].startswith("[Method] total")


def test_a_jump_goes_on_from_inside_a_library(nvim, shop, tmp_path):
    (tmp_path / "envs/.git").mkdir(parents=True)  # As around pyenv's and Homebrew's.
    install(environment(tmp_path / "envs/shop"))
    (shop.root / ".venv").symlink_to(tmp_path / "envs/shop")
    shop.write({"fetch.py": "from web import Client\nClient().get('/')\n"})
    nvim("open('fetch.py', 2, 'get'); vim.lsp.buf.definition()")
    nvim("wait_for(function() return vim.fn.expand('%:t') == '_client.py' end)")
    nvim("wait_for(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)")
    nvim("vim.fn.search('Response'); vim.lsp.buf.definition()")
    nvim("wait_for(function() return vim.api.nvim_win_get_cursor(0)[1] == 3 end)")
    assert nvim("return #vim.lsp.get_clients()") == 1


def test_notes_go_both_ways(nvim, shop, agent_in):
    agent = agent_in(shop.root, "--format", "json")
    nvim("open('shop/cart.py', 13, 'return')")
    assert "no notes yet" in nvim("return reply_to('LodemapNotes')")
    typed = 'Round once | never "per item", at 100% \\o/ é'
    assert nvim(f"return reply_to([[LodemapNote {typed}]])") == "lodemap: note saved"
    nvim("vim.ui.input = function(_, done) done('Prices arrive in cents.') end")
    nvim("reply_to('8,9LodemapNote'); reply_to('LodemapNote! We deploy on Fridays.')")
    assert notes_of(agent) == {
        typed: ["Cart.total"],
        "Prices arrive in cents.": ["Cart.add"],
        "We deploy on Fridays.": [],
    }

    agent.ask("remember", text="The rate is fixed by law.", anchors=["with_tax"])
    nvim("open('shop/cart.py', 13, 'with_tax')")
    assert "The rate is fixed by law." in nvim("return hover()")

    shop.write({"shop/tax.py": "def with_tax(cents):\n    return cents\n"})
    listed = nvim("return listed_by(function() vim.cmd('LodemapNotes') end)")
    assert [place for *place, _ in listed] == [
        ["shop/tax.py", 1],
        ["", 0],
        ["shop/cart.py", 8],
        ["shop/cart.py", 11],
    ]
    assert [text.startswith("[stale: ") for *_, text in listed] == [True, False, False, False]
    found = nvim("return listed_by(function() vim.cmd('LodemapNotes deploy') end)")
    assert found[0][2] == "We deploy on Fridays."


def test_notes_need_no_source_file_open(nvim, shop, agent_in):
    assert nvim("return reply_to('LodemapNote We deploy on Fridays.')") == "lodemap: note saved"
    shop.write({"ci.yaml": "jobs: 2\n"})
    nvim("vim.cmd.edit('ci.yaml'); reply_to('LodemapNote More jobs exhaust the memory.')")
    assert notes_of(agent_in(shop.root, "--format", "json")) == {
        "We deploy on Fridays.": [],
        "More jobs exhaust the memory.": ["ci.yaml"],
    }
    assert nvim("return #vim.lsp.get_clients()") == 1


def test_a_librarys_file_starts_no_index(nvim, new_project):
    search_index = new_project("site-packages").write({"six.py": "x = 1\n"})
    nvim(f"open('app.py', 1, 'Cart'); vim.cmd.edit([[{search_index.root}/six.py]])")
    nvim("open('shop/tax.py', 1, 'def')")
    assert nvim("return #vim.lsp.get_clients({ _uninitialized = true })") == 1


def test_health(nvim):
    report = nvim("open('app.py', 1, 'Cart'); return health()")
    assert "OK lodemap 0." in report and "4 files" in report
    assert "ERROR" not in report and "WARNING" not in report


def test_a_missing_executable_is_explained_and_the_note_is_not_lost(nvim):
    nvim("vim.lsp.config('lodemap', { cmd = { 'no-such-lodemap', 'lsp' } })")
    said = nvim("return reply_to('LodemapNote Keep me.')")
    assert "no-such-lodemap is not installed" in said and "Your note was: Keep me." in said
    report = nvim("return health()")
    assert "ERROR no-such-lodemap is not installed" in report and "pipx install" in report


def test_every_language_is_served(nvim):
    served = nvim("return vim.lsp.config.lodemap.filetypes")
    # Neovim knows these only by their content, or once the user has named them.
    assert {"apex", "objc"} <= set(served)
    for language in LANGUAGES:
        for dialect, endings in language.dialects.items():
            # An editor opens a notebook as JSON, and its cells are not synchronised.
            if endings and dialect not in ("apex", "objc", language.notebook_dialect):
                detect = (
                    f"vim.cmd.enew(); vim.cmd.file('a{endings[0]}'); vim.cmd.filetype('detect')"
                )
                assert (
                    nvim(f"vim.lsp.enable('lodemap', false); {detect}; return vim.o.ft") in served
                )


def test_a_quick_fix_adds_an_import(nvim):
    nvim("open('app.py', 1, 'Cart'); vim.fn.append('$', 'with_tax(1)'); vim.cmd('$')")
    nvim("vim.lsp.buf.code_action({ context = { only = { 'quickfix' } }, apply = true })")
    nvim("wait_for(function() return vim.fn.getline(2) == 'from shop.tax import with_tax' end)")


def test_a_renamed_file_keeps_its_importers(nvim, shop):
    """As Neovim's file explorers ask. It has no command of its own that does."""
    old, new = ((shop.root / path).as_uri() for path in ("shop/tax.py", "vat.py"))
    nvim(
        f"""
        local operations = {{ fileOperations = {{ willRename = true }} }}
        vim.lsp.config('lodemap', {{ capabilities = {{ workspace = operations }} }})
        open('app.py', 1, 'Cart')
        local client = vim.lsp.get_clients()[1]
        assert(client.server_capabilities.workspace.fileOperations.willRename)
        local files = {{ {{ oldUri = '{old}', newUri = '{new}' }} }}
        local edit = client:request_sync('workspace/willRenameFiles', {{ files = files }}, 60000)
        vim.lsp.util.apply_workspace_edit(edit.result, client.offset_encoding)
        vim.cmd('silent wall')
        """
    )
    assert (shop.root / "shop/cart.py").read_text().startswith("from vat import with_tax\n")


def test_a_java_type_is_renamed_with_its_file(nvim, shop):
    shop.write({"Lens.java": "public class Lens {}\n", "Cam.java": "class Cam { Lens lens; }\n"})
    nvim("open('Cam.java', 1, 'Lens'); vim.lsp.buf.rename('Optic')")
    nvim("wait_for(function() return vim.uv.fs_stat('Optic.java') end); vim.cmd('silent wall')")
    assert (shop.root / "Optic.java").read_text() == "public class Optic {}\n"
    assert not (shop.root / "Lens.java").exists()


LINTER = "start_other('linter', { hoverProvider = true, codeActionProvider = true })"
SERVER = """start_other('server', {
  definitionProvider = true, hoverProvider = true, renameProvider = true, codeActionProvider = true,
  workspaceSymbolProvider = true, completionProvider = {},
  workspace = { fileOperations = { willRename = { filters = {} } } },
}, { ['textDocument/hover'] = { contents = 'Theirs' } })"""


def lodemaps_answer(nvim, method, params):
    client = "vim.lsp.get_clients({ name = 'lodemap' })[1]"
    return nvim(f"return {client}:request_sync('{method}', {params}, 60000, 0).result")


def test_it_gives_way_to_a_language_server_by_buffer_and_feature(nvim, shop):
    shop.write({"late.py": "with_tax(1)\n", "tax.ts": "function with_tax() {}\n"})
    shop.answer("remember", text="The rate is fixed by law.", anchors=["shop/tax.py#with_tax"])
    old, new = ((shop.root / path).as_uri() for path in ("shop/tax.py", "vat.py"))

    def given():
        nvim("open('late.py', 1, 'with_tax')")
        at = "vim.tbl_extend('error', vim.lsp.util.make_range_params(0, 'utf-8'), { context = { diagnostics = {} } })"
        actions = lodemaps_answer(nvim, "textDocument/codeAction", at)
        symbols = lodemaps_answer(nvim, "workspace/symbol", "{ query = 'with_tax' }")
        files = f"{{ files = {{ {{ oldUri = '{old}', newUri = '{new}' }} }} }}"
        mended = lodemaps_answer(nvim, "workspace/willRenameFiles", files)
        nvim("open('shop/cart.py', 13, 'prices')")
        cursor = "vim.lsp.util.make_position_params(0, 'utf-8')"
        completed = lodemaps_answer(nvim, "textDocument/completion", cursor)
        hover = nvim("vim.fn.search('with_tax', 'b'); return hover()")
        assert "fixed by law" in hover
        return {
            "fix": any("Add `from" in action["title"] for action in actions),
            "symbols": sorted(each["location"]["uri"][-2:] for each in symbols),
            "completes": bool(completed),
            "mends": bool(mended["changes"]),
            "signature": "def with_tax" in hover,
            "asked": [nvim(f"return asked_for('{m}')") for m in ("definition", "prepareRename")],
        }

    def start_in_both(other):
        nvim(f"open('late.py', 1, 'with'); {other}; open('shop/cart.py', 1, 'from'); {other}")

    alone = {"fix": True, "symbols": ["py", "ts"], "mends": True, "signature": True}
    alone |= {"completes": True, "asked": ["lodemap", "lodemap"]}
    start_in_both(LINTER)
    assert given() == alone

    start_in_both(SERVER)
    beside = {"fix": False, "symbols": ["ts"], "mends": False, "signature": False}
    assert given() == beside | {"completes": False, "asked": ["server", ""]}
    assert nvim("return asked_for('references')") == "lodemap"
    assert nvim("open('app.py', 1, 'Cart'); return asked_for('definition')") == "lodemap"

    nvim("vim.lsp.get_clients({ name = 'server' })[1]:stop(true)")
    nvim("wait_for(function() return #vim.lsp.get_clients({ name = 'server' }) == 0 end)")
    assert given() == alone


def test_errors_give_way_to_a_language_server_and_stale_notes_do_not(nvim, shop):
    def wait_for_marks(*severities):
        marks = "vim.tbl_map(function(d) return d.severity end, vim.diagnostic.get(0))"
        wanted = ", ".join(f"vim.diagnostic.severity.{each}" for each in severities)
        nvim(
            f"wait_for(function() return vim.deep_equal(vim.fn.sort({marks}), {{ {wanted} }}) end)"
        )

    save(shop, "The rate is fixed by law.", anchors=["with_tax"])
    shop.write({"shop/tax.py": "def with_tax(cents):\n    return cents * rate\n"})
    nvim(f"open('shop/tax.py', 1, 'def'); {LINTER}")
    wait_for_marks("ERROR", "HINT")
    server = nvim(f"return {SERVER}")
    wait_for_marks("HINT")
    nvim(f"vim.lsp.buf_detach_client(0, {server})")
    wait_for_marks("ERROR", "HINT")


def test_a_feature_that_is_asked_for_does_not_give_way(nvim):
    nvim("vim.lsp.config('lodemap', { init_options = { disable = { definition = false } } })")
    nvim(f"open('app.py', 1, 'Cart'); {SERVER}")
    assert nvim("return { asked_for('definition'), asked_for('rename') }") == [
        "lodemap server",
        "server",
    ]


def test_what_a_rename_leaves_is_in_the_quickfix_list(nvim, shop):
    line = "    return 'é', cart.total() + other.total()"
    shop.write({"more.py": f"from shop.cart import Cart\ndef pay(cart: Cart, other):\n{line}\n"})
    nvim("open('shop/cart.py', 11, 'total')")
    said = nvim("return reply_to([[lua vim.lsp.buf.rename('dû_à_payer')]])")
    assert said == "lodemap: 1 possible use left to check by hand (receiver unknown); see :copen"
    (item,) = nvim("return vim.fn.getqflist()")
    assert item["text"] == "[receiver unknown] return 'é', cart.dû_à_payer() + other.total()"
    at = "vim.fn.getline('.'):sub(vim.fn.col('.'))"
    assert nvim(f"vim.cmd('silent cfirst'); return {at}") == "total()"


def test_a_note_is_edited_in_a_buffer_and_moved(nvim, shop):
    long = "Round once.\n\n" + "Or the cents drift, é. " * 30 + "End"
    key = save(shop.use_daemon(), long, anchors=["Cart.total"])
    save(shop, "Elsewhere.", anchors=["Cart.add"])
    nvim("open('shop/cart.py', 13, 'return'); vim.cmd('LodemapEditNote')")
    nvim("wait_for(function() return vim.bo.buftype == 'acwrite' end)")
    assert nvim("vim.fn.append('$', 'More.'); return reply_to('write')") == "lodemap: note saved"
    assert opened(shop, key).text == f"{long}\nMore."

    assert shop.run("notes", "edit", key, "--text", "Theirs.").returncode == 0
    refused = nvim("vim.cmd('silent 2,$delete'); return reply_to('silent! wq')")
    assert "changed meanwhile; :write! overwrites" in refused
    assert nvim("return { vim.bo.modified, vim.fn.getline(1) }") == [True, "Round once."]
    nvim("reply_to('wq!')")
    assert opened(shop, key).text == "Round once."

    nvim("open('app.py', 5, 'print')")
    nvim("vim.ui.select = function(items, _, done) done(items[2]) end")
    assert nvim("return reply_to('LodemapMoveNote')") == "lodemap: note moved to checkout"
    lenses = lodemaps_answer(
        nvim, "textDocument/codeLens", "{ textDocument = { uri = vim.uri_from_bufnr(0) } }"
    )
    (lens,) = (each["command"] for each in lenses if "Round once." in each["command"]["title"])
    nvim("vim.ui.select = function(_, _, done) done('Move') end")
    nvim("vim.ui.input = function(_, done) done('with_tax') end")
    run = f"vim.lsp.get_clients()[1]:exec_cmd(vim.json.decode([==[{json.dumps(lens)}]==]))"
    nvim(f"_G.run_lens = function() {run} end")
    assert nvim("return reply_to('lua run_lens()')") == "lodemap: note moved to with_tax"

    nvim("vim.ui.select = function(items, _, done) done(items[1]) end")
    said = nvim(f"return reply_to('LodemapEditAnchors {key}')")
    assert said.endswith("#with_tax, app.py#checkout")
    nvim("vim.ui.select = function(items, _, done) done(items[#items]) end")
    assert nvim("return reply_to('LodemapEditAnchors')").endswith("#with_tax")


def test_a_note_on_an_unsaved_function_is_not_gone(nvim, agent_in, shop):
    nvim("open('shop/tax.py', 1, 'def'); vim.fn.append('$', 'def refund(): pass')")
    nvim("reply_to('$LodemapNote Not for gifts.')")
    agent = agent_in(shop.root)
    assert "(not checked: refund is not saved yet in an editor)" in agent.ask("recall")
    nvim("vim.cmd('silent write')")
    assert "fact: Not for gifts. [shop/tax.py#refund]" in agent.ask("recall")
