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
    -- A stray file beside an open project is usually a library's, which is not worth an index.
    if root or is_here or #vim.lsp.get_clients({ name = 'lodemap' }) == 0 then
      on_dir(root)
    end
  end,
}
