if vim.g.loaded_lodemap_tests then
  return
end
vim.g.loaded_lodemap_tests = true

vim.api.nvim_create_user_command('LodemapTest', function(command)
  require('lodemap.tests').command(command.args)
end, {
  nargs = '?',
  complete = function(typed)
    return vim.tbl_filter(function(scope)
      return vim.startswith(scope, typed)
    end, require('lodemap.tests').SCOPES)
  end,
  desc = 'Run the tests at the cursor, of the file, or that changes reach; failures go to quickfix',
})

-- A test lens goes the same way. Loading vim.lsp waits until something else has needed it.
vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('lodemap_tests', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'lodemap' and not client.commands['lodemap.runTests'] then
      client.commands['lodemap.runTests'] = function(command, context)
        require('lodemap.tests').run(context.bufnr or 0, command.arguments[1])
      end
    end
  end,
})
