--- Edit a note in a buffer, move it to other code, and offer both on its lens.
local server = require('lodemap.server')

local M = {}

local MOST_LISTED = 200
local PATIENCE_MS = 60000

local function say(message, level)
  vim.notify('lodemap: ' .. message, level)
end

--- @param done fun(result: any) not called after a failure, which is told
local function execute(buffer, command, argument, done)
  server.execute(buffer, command, argument, function(problem, result)
    if problem then
      return say(problem, vim.log.levels.ERROR)
    end
    done(result)
  end)
end

--- @param done fun(notes: table[], root: string)
local function recall(buffer, arguments, done)
  local uri = server.file(buffer) and vim.uri_from_bufnr(buffer)
  local argument = { tool = 'recall', arguments = arguments, uri = uri }
  execute(buffer, 'lodemap.runTool', argument, function(result)
    done(result.answer.notes or {}, result.root)
  end)
end

local function choose(notes, prompt, done)
  if #notes == 0 then
    return say('no notes yet; save one with :LodemapNote')
  end
  local function label(note)
    local anchor = (note.anchors or {})[1]
    local subject = anchor and ('[%s] '):format(anchor.name or anchor.path) or ''
    return subject .. (note.title or note.text):gsub('%s+', ' ')
  end
  vim.ui.select(notes, { prompt = prompt, format_item = label }, function(note)
    return note and done(note.id)
  end)
end

--- It waits, since `:wq` must not go on after a failure.
local function write(draft, origin, named)
  local text = table.concat(vim.api.nvim_buf_get_lines(draft, 0, -1, true), '\n')
  local was = vim.v.cmdbang == 0 and vim.b[draft].lodemap_was or nil
  local argument = vim.tbl_extend('force', named, { text = text, was = was })
  local is_done, problem = false, 'the server did not answer'
  local buffer = vim.api.nvim_buf_is_valid(origin) and origin or draft
  server.execute(buffer, 'lodemap.editNote', argument, function(cause)
    is_done, problem = true, cause
  end)
  vim.wait(PATIENCE_MS, function()
    return is_done
  end)
  if problem then
    problem = problem:gsub('edit it again$', ':write! overwrites that')
    return say('not saved: ' .. problem, vim.log.levels.ERROR)
  end
  vim.b[draft].lodemap_was, vim.bo[draft].modified = vim.trim(text), false
  say('note saved')
end

local function open(origin, note, root)
  if note.source then
    return vim.cmd.split(vim.fn.fnameescape(vim.fs.joinpath(vim.uri_to_fname(root), note.source)))
  end
  local draft = vim.fn.bufadd('lodemap://note/' .. note.id)
  vim.bo[draft].buftype, vim.bo[draft].swapfile = 'acwrite', false
  vim.fn.bufload(draft)
  if not vim.bo[draft].modified then
    vim.api.nvim_buf_set_lines(draft, 0, -1, true, vim.split(note.text, '\n'))
    vim.b[draft].lodemap_was, vim.bo[draft].modified = note.text, false
  end
  vim.api.nvim_create_autocmd('BufWriteCmd', {
    group = vim.api.nvim_create_augroup('lodemap.note.' .. note.id, {}),
    buffer = draft,
    callback = function()
      write(draft, origin, { id = note.id, uri = root })
    end,
  })
  -- A note's text must set no option. With a filetype, language servers would take it for a file.
  vim.bo[draft].modeline, vim.bo[draft].syntax = false, 'markdown'
  vim.cmd.sbuffer(draft)
end

--- @param id string? if empty, the note on the code at the cursor, or else one that is chosen
function M.edit(id)
  local buffer, line = vim.api.nvim_get_current_buf(), vim.fn.line('.')
  local function edit(chosen)
    recall(buffer, { ids = { chosen } }, function(notes, root)
      open(buffer, notes[1], root)
    end)
  end
  if (id or '') ~= '' then
    return edit(id)
  end
  recall(buffer, { limit = MOST_LISTED }, function(notes, root)
    local path = server.file(buffer) and vim.fs.relpath(vim.uri_to_fname(root), server.file(buffer))
    local here = vim.tbl_filter(function(note)
      return vim.iter(note.anchors or {}):any(function(anchor)
        return anchor.path == path and (anchor.line or 0) <= line and line <= (anchor.end_line or 0)
      end)
    end, notes)
    if #here == 1 then
      return edit(here[1].id)
    end
    choose(#here > 0 and here or notes, 'Edit which note?', edit)
  end)
end

local function move(buffer, argument)
  execute(buffer, 'lodemap.moveNote', argument, function(note)
    say('note moved to ' .. (note.anchors[1].name or note.anchors[1].path))
  end)
end

--- @param id string? chosen from a list if empty
--- @param lines [integer, integer] the first and last line that it goes to, from 1
function M.move_here(id, lines)
  local buffer = vim.api.nvim_get_current_buf()
  if not server.file(buffer) then
    return say('a note can only move to a file; go to its new code first', vim.log.levels.ERROR)
  end
  local function move_here(chosen)
    local uri = vim.uri_from_bufnr(buffer)
    move(buffer, { id = chosen, uri = uri, line = lines[1] - 1, endLine = lines[2] - 1 })
  end
  if (id or '') ~= '' then
    return move_here(id)
  end
  recall(buffer, { limit = MOST_LISTED }, function(notes)
    choose(notes, 'Move which note here?', move_here)
  end)
end

--- What a note's lens runs.
function M.offer(command, context)
  local named, buffer = command.arguments[1], context.bufnr
  local verbs = { 'Show', 'Edit', 'Move', 'Confirm', 'Forget' }
  vim.ui.select(verbs, { prompt = 'Note:' }, function(verb)
    if verb == 'Edit' then
      M.edit(named.id)
    elseif verb == 'Move' then
      vim.ui.input({ prompt = 'Move to (a name, or path:line): ' }, function(target)
        if vim.trim(target or '') ~= '' then
          move(buffer, vim.tbl_extend('force', named, { target = target }))
        end
      end)
    elseif verb then
      execute(buffer, ('lodemap.%sNote'):format(verb:lower()), named, function() end)
    end
  end)
end

return M
