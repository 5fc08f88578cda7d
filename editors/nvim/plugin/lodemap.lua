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
