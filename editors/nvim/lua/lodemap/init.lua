--- Save notes and list them.
local server = require('lodemap.server')

local M = {}

local MOST_LISTED = 200

local function say(message, level)
  vim.notify('lodemap: ' .. message, level)
end

--- @param text string? asked for if empty
--- @param lines [integer, integer]? the first and last line that the note is about, from 1
function M.save_note(text, lines)
  local buffer = vim.api.nvim_get_current_buf()
  local argument = {}
  if lines and server.file(buffer) then
    argument = { uri = vim.uri_from_bufnr(buffer), line = lines[1] - 1, endLine = lines[2] - 1 }
  end

  local function save(typed)
    if vim.trim(typed or '') == '' then
      return
    end
    argument.text = typed
    server.execute(buffer, 'lodemap.saveNote', argument, function(problem)
      if problem then
        say(('%s\nYour note was: %s'):format(problem, typed), vim.log.levels.ERROR)
      else
        say('note saved')
      end
    end)
  end

  if vim.trim(text or '') == '' then
    vim.ui.input({ prompt = 'Note: ' }, save)
  else
    save(text)
  end
end

local function quickfix_item(root, note)
  local anchor = (note.anchors or {})[1]
  local is_stale = note.state == 'stale'
  local text = note.text:gsub('%s+', ' ')
  if note.source then
    text = ("[from the repository's %s] %s"):format(note.source, text)
  end
  if note.weak or note.associated then
    text = ('%s (%s)'):format(text, note.weak and 'weak match' or 'associated')
  end
  if is_stale then
    text = ('[stale: %s] %s'):format(note.why or 'its code has changed', text)
  end
  local file = anchor and vim.fs.joinpath(root, anchor.path)
  if not file or vim.fn.filereadable(file) == 0 then
    return { text = text }
  end
  return { filename = file, lnum = anchor.line or 1, text = text, type = is_stale and 'W' or nil }
end

--- @param query string? the newest notes if empty
function M.list_notes(query)
  query = vim.trim(query or '')
  local buffer = vim.api.nvim_get_current_buf()
  local argument = {
    tool = 'recall',
    arguments = { query = query ~= '' and query or nil, limit = MOST_LISTED },
    uri = server.file(buffer) and vim.uri_from_bufnr(buffer),
  }
  server.execute(buffer, 'lodemap.runTool', argument, function(problem, result)
    if problem then
      return say(problem, vim.log.levels.ERROR)
    end
    if not result.answer.notes then
      return say(query == '' and 'no notes yet; save one with :LodemapNote' or 'no note matches')
    end
    local root = vim.uri_to_fname(result.root)
    local items = vim.tbl_map(function(note)
      return quickfix_item(root, note)
    end, result.answer.notes)
    vim.fn.setqflist({}, ' ', { title = vim.trim('lodemap notes ' .. query), items = items })
    vim.cmd('botright copen')
    if result.answer.left then
      say(('only the first %d notes are listed; narrow them with :LodemapNotes WORDS'):format(#items))
    end
  end)
end

return M
