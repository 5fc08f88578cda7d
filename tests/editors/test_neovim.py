"""The plug-in, in a real Neovim."""

import json
import subprocess
from pathlib import Path

import pytest

from lodemap_index.languages.registry import LANGUAGES
from tests.editors.shop import CHECKOUT, notes_of, recipe, require_that
from tests.index.libraries.python_installs import environment, install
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
