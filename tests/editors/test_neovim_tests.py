"""Running tests in a real Neovim."""

import pytest

from tests.editors.test_neovim import nvim  # noqa: F401
from tests.support.processes import started_under, wait_until
from tests.support.tested_shop import HANGING, TESTED_SHOP
from tests.verify.conftest import plain_python  # noqa: F401

QUICKFIX = """
return vim.tbl_map(function(item)
  return { vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':.'), item.lnum, item.valid, item.text }
end, vim.fn.getqflist())
"""
CLICK_LENS = """
local params = { textDocument = { uri = vim.uri_from_bufnr(0) } }
local client = vim.lsp.get_clients({ name = 'lodemap', bufnr = 0 })[1]
local lenses = client:request_sync('textDocument/codeLens', params, 60000).result
said = {}
client:exec_cmd(lenses[#lenses].command, { bufnr = 0 })
return wait_for(function() return said[1] end)
"""


@pytest.fixture
def shop(new_project):
    return new_project("my shöp").write(TESTED_SHOP).commit()


def test_a_lens_saves_first_and_failures_go_to_the_quickfix_list(nvim, shop):  # noqa: F811
    nvim("open('shop/prices.py', 6, 'round'); vim.cmd('s/1.2/9/')")
    assert nvim(CLICK_LENS).startswith("lodemap: failed: 1 failed in")
    assert "* 9" in (shop.root / "shop/prices.py").read_text()
    assert nvim(QUICKFIX) == [["tests/test_tax.py", 5, 1, "test_tax: assert 900 == 120"]]
    assert nvim("return #vim.diagnostic.get()") == 0

    nvim("vim.cmd('s/9/1.20/')")
    assert nvim("return reply_to('LodemapTest changes')").startswith("lodemap: passed: 1 passed")
    assert not nvim(QUICKFIX) and nvim("return vim.fn.winnr('$')") == 1

    nvim("vim.bo.readonly = true; vim.cmd('s/1.20/9/')")
    said = nvim("return reply_to('LodemapTest')")
    assert said.startswith("lodemap: unsaved changes were not tested; save shop/prices.py")


def test_the_cursor_the_file_and_the_stack(nvim):  # noqa: F811
    nvim("open('tests/test_share.py', 12, 'check')")
    assert "passed: 1 passed" in nvim("return reply_to('LodemapTest')")
    assert "1 failed, 3 passed, 1 skipped" in nvim("return reply_to('LodemapTest file')")
    assert [entry[:3] for entry in nvim(QUICKFIX)] == [
        ["tests/test_share.py", 16, 1],
        ["shop/prices.py", 2, 0],
        ["tests/test_share.py", 7, 0],
    ]
    assert nvim("vim.cmd('cc 2'); return { vim.fn.expand('%:t'), vim.fn.line('.') }") == [
        "prices.py",
        2,
    ]
    assert "1 failed, 3 passed" in nvim("return reply_to('LodemapTest last')")
    assert "1 failed, 4 passed" in nvim("return reply_to('LodemapTest all')")
    assert "choose from cursor, file" in nvim("return reply_to('LodemapTest nope')")


def test_cancel(nvim, shop, home):  # noqa: F811
    shop.write({"tests/test_hang.py": HANGING})
    nvim("open('tests/test_hang.py', 8, 'test'); vim.cmd('LodemapTest')")
    wait_until(lambda: nvim("vim.wait(50)") or started_under(home, "left behind"))
    assert nvim("return reply_to('LodemapTest cancel')") == "lodemap: cancelled"
    wait_until(lambda: not (nvim("vim.wait(50)") or started_under(home, "left behind")))
