if vim.g.loaded_lodemap then
  return
end
vim.g.loaded_lodemap = true

vim.api.nvim_create_user_command('LodemapNote', function(command)
  local lines = not command.bang and { command.line1, command.line2 } or nil
  require('lodemap').save_note(command.args, lines)
end, {
  nargs = '?',
  range = true,
  bang = true,
  desc = 'Save a note on the code at the cursor or in the range; with !, on the project',
})

vim.api.nvim_create_user_command('LodemapNotes', function(command)
  require('lodemap').list_notes(command.args)
end, { nargs = '?', desc = 'List the notes that match, or the newest, in the quickfix list' })

vim.api.nvim_create_user_command('LodemapEditNote', function(command)
  require('lodemap.changing_notes').edit(command.args)
end, { nargs = '?', desc = 'Edit the note on the code at the cursor, or the one with this id' })

vim.api.nvim_create_user_command('LodemapMoveNote', function(command)
  require('lodemap.changing_notes').move_here(command.args, { command.line1, command.line2 })
end, { nargs = '?', range = true, desc = 'Move a note to the code at the cursor or in the range' })

vim.api.nvim_create_user_command('LodemapEditAnchors', function(command)
  require('lodemap.changing_notes').edit_anchors(command.args, { command.line1, command.line2 })
end, { nargs = '?', range = true, desc = 'Tie a note to more code, or take one of its anchors off' })

vim.api.nvim_create_autocmd({ 'LspAttach', 'LspDetach' }, {
  group = vim.api.nvim_create_augroup('lodemap', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'lodemap' then
      client.commands['lodemap.showNote'] = require('lodemap.changing_notes').offer
    end
    require('lodemap.giving_way').follow(client, event.buf)
  end,
})
