"""Hovers, folds and selections, in a real Neovim."""

from tests.editors.test_neovim import nvim

__all__ = ["nvim"]

SOURCE = '''class Item: ...

def load(path):
    """Read each :class:`Item`.

    :param path: where they are.
    """
    items = [
        Item(),
    ]
    return items
'''


def test_hovers_folds_and_selections(nvim, shop):
    shop.write({"items.py": SOURCE})
    nvim("open('items.py', 11, 'items')")
    assert "items: list[Item]" in nvim("return hover()")
    nvim("open('items.py', 3, 'load')")
    shown = nvim("return hover()")
    assert "Read each `Item`." in shown and "- `path` — where they are." in shown

    nvim("vim.wo.foldmethod = 'expr'; vim.wo.foldexpr = 'v:lua.vim.lsp.foldexpr()'")
    nvim("wait_for(function() return vim.fn.foldlevel(9) == 2 end)")
    nvim("vim.cmd('normal! zR'); vim.cmd('8foldclose')")
    assert nvim("return { vim.fn.foldclosed(9), vim.fn.foldclosedend(9) }") == [8, 9]

    nvim("vim.cmd('normal! zR'); open('items.py', 9, 'Item'); vim.lsp.buf.selection_range(2)")
    nvim("wait_for(function() return vim.fn.mode() == 'v' end)")
    assert nvim("return vim.fn.getregion(vim.fn.getpos('v'), vim.fn.getpos('.'))") == ["Item()"]
