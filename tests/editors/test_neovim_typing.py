"""A half-typed line, in a real Neovim."""

from tests.editors.test_neovim import nvim  # noqa: F401
from tests.support.half_typed import CONFIG, LINE, typed

MARKS = (
    "vim.tbl_map(function(d) return { d.lnum + 1, d.col, d.message } end, vim.diagnostic.get(0))"
)


def test_the_class_stays_whole_and_the_error_is_at_its_place(nvim, shop):  # noqa: F811
    shop.write({"config.py": CONFIG})
    nvim(f"open('config.py', {LINE - 1}, 'path'); vim.cmd('normal oif silent')")
    nvim("wait_for(function() return #vim.diagnostic.get(0) > 0 end)")
    assert nvim(f"return {MARKS}") == [[LINE, 11, "expected `:`"]]
    outline = [text for *_, text in nvim("return listed_by(vim.lsp.buf.document_symbol)")]
    assert [text.split()[0] for text in outline] == ["[Class]", *["[Method]"] * 3]

    nvim("vim.fn.search('def \\\\zsupdate'); vim.lsp.buf.rename('take')")
    nvim("wait_for(function() return vim.fn.search('take', 'nw') > 0 end)")
    text = nvim("return table.concat(vim.fn.getline(1, '$'), '\\n')")
    assert text + "\n" == typed("if silent").replace("update", "take")

    nvim(f"vim.fn.setline({LINE}, '        print(silent, lost)')")
    nvim("wait_for(function() return vim.diagnostic.get(0)[1].code == 'undefined-name' end)")
    assert nvim(f"return {MARKS}") == [[LINE, 22, "`lost` is not defined"]]
    nvim(f"vim.cmd('{LINE}delete'); wait_for(function() return #vim.diagnostic.get(0) == 0 end)")


def test_completion_adds_the_import_and_signature_help_marks_the_parameter(nvim, shop):  # noqa: F811
    shop.write({"pay.py": "import os\n\nif os and with_\n"})
    nvim("open('pay.py', 3, 'with_')")
    nvim(
        """
        local client = vim.lsp.get_clients({ name = 'lodemap' })[1]
        local function ask(method, column)
          local at = { textDocument = vim.lsp.util.make_text_document_params() }
          at.position = { line = vim.fn.line('$') - 1, character = column }
          return client:request_sync(method, at, 60000).result
        end
        local item = wait_for(function() return ask('textDocument/completion', 15).items[1] end)
        item = client:request_sync('completionItem/resolve', item, 60000).result
        local edits = vim.list_extend({ item.textEdit }, item.additionalTextEdits)
        vim.lsp.util.apply_text_edits(edits, vim.fn.bufnr(), client.offset_encoding)
        vim.fn.setline('$', vim.fn.getline('$') .. '(')
        _G.help = ask('textDocument/signatureHelp', 19)
        """
    )
    lines = nvim("return vim.fn.getline(1, '$')")
    assert "from shop.tax import with_tax" in lines and lines[-1] == "if os and with_tax("
    converted = "vim.lsp.util.convert_signature_help_to_markdown_lines(help, 'python')"
    shown, marked = nvim(f"return {{ {converted} }}")
    assert shown[marked[0]][marked[1] : marked[3]] == "cents"
