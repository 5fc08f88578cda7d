---@brief
---
--- One warm code index, with notes, that is shared with coding agents. It needs no build or
--- configuration. Install it with `pipx install .` in a clone of its repository.
---
--- With lodemap's plug-in, it gives way to another language server of the same buffer. To switch a
--- feature off, in every language or in some, or to keep it on beside such a server:
---
--- ```lua
--- vim.lsp.config('lodemap', {
---   init_options = { disable = { rename = true, definition = { 'python' }, hover = false } },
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
    'rst',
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
  -- The possible uses that a rename has left go to the quickfix list.
  capabilities = { experimental = { lodemapLeftToCheck = true } },
  handlers = {
    ['lodemap/leftToCheck'] = function(_, left, context)
      local locations = vim.tbl_map(function(place)
        return { uri = place.uri, range = { start = place, ['end'] = place } }
      end, left.places)
      local encoding = vim.lsp.get_client_by_id(context.client_id).offset_encoding
      local items = vim.lsp.util.locations_to_items(locations, encoding)
      for _, item in ipairs(items) do
        item.text = ('[%s] %s'):format(item.user_data.range.start.reason, vim.trim(item.text))
      end
      vim.fn.setqflist({}, ' ', { title = 'lodemap: left to check', items = items })
      vim.notify(left.message .. '; see :copen', vim.log.levels.WARN)
    end,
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
