---@brief
---
--- One warm code index, with notes, that is shared with coding agents. It needs no build or
--- configuration. Install it with `pipx install .` in a clone of its repository.
---
--- To leave a feature to another language server, in every language or in some:
---
--- ```lua
--- vim.lsp.config('lodemap', {
---   init_options = { disable = { rename = true, definition = { 'python' } } },
--- })
--- ```

---@type vim.lsp.Config
return {
  cmd = { 'lodemap', 'lsp' },
  filetypes = {
    'apex',
    'astro',
    'bash',
    'c',
    'cpp',
    'cs',
    'css',
    'go',
    'java',
    'javascript',
    'javascriptreact',
    'kotlin',
    'less',
    'lua',
    'markdown',
    'mdx',
    'objc',
    'objcpp',
    'php',
    'python',
    'ruby',
    'rust',
    'sbt',
    'scala',
    'scss',
    'sh',
    'svelte',
    'swift',
    'typescript',
    'typescriptreact',
    'vue',
    'zsh',
  },
  -- The repository comes first: it is the root that agents use, so both share one index.
  root_markers = { '.git', '.lodemap.toml' },
  root_dir = function(buffer, on_dir)
    local root = vim.fs.root(buffer, vim.lsp.config.lodemap.root_markers)
    local is_here = vim.fs.relpath(vim.fn.getcwd(), vim.api.nvim_buf_get_name(buffer)) ~= nil
    local clients = vim.lsp.get_clients({ name = 'lodemap' })
    local asked = { command = 'lodemap.isLibrary', arguments = { vim.uri_from_bufnr(buffer) } }

    -- A library's file belongs to the server that led there, even if a repository is around it.
    local function ask(number)
      local client = not is_here and clients[number]
      if not client then
        -- Any other stray file beside an open project is not worth an index.
        return (root or is_here or #clients == 0) and on_dir(root)
      end
      local is_sent = client:request('workspace/executeCommand', asked, function(_, is_library)
        if is_library then
          on_dir(client.root_dir)
        else
          ask(number + 1)
        end
      end)
      return is_sent or ask(number + 1)
    end
    ask(1)
  end,
}
