--- Edit a note in a buffer, move it to other code, edit its anchors, and offer all that on its lens.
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
--- @param done fun(note: table, root: string) gets it whole
local function with_note(buffer, id, prompt, done)
  local line = vim.fn.line('.')
  local function take(chosen)
    recall(buffer, { ids = { chosen } }, function(notes, root)
      done(notes[1], root)
    end)
  end
  if (id or '') ~= '' then
    return take(id)
  end
  recall(buffer, { limit = MOST_LISTED }, function(notes, root)
    local path = server.file(buffer) and vim.fs.relpath(vim.uri_to_fname(root), server.file(buffer))
    local here = vim.tbl_filter(function(note)
      return vim.iter(note.anchors or {}):any(function(anchor)
        return anchor.path == path and (anchor.line or 0) <= line and line <= (anchor.end_line or 0)
      end)
    end, notes)
    if #here == 1 then
      return take(here[1].id)
    end
    choose(#here > 0 and here or notes, prompt, take)
  end)
end

--- @param id string? as for `with_note`
function M.edit(id)
  local buffer = vim.api.nvim_get_current_buf()
  with_note(buffer, id, 'Edit which note?', function(note, root)
    open(buffer, note, root)
  end)
end

local function ask_for_target(prompt, done)
  vim.ui.input({ prompt = prompt .. ' (a name, or path:line): ' }, function(target)
    if vim.trim(target or '') ~= '' then
      done(vim.trim(target))
    end
  end)
end

local function label_of(anchor)
  if anchor.name then
    return anchor.path .. '#' .. anchor.name
  end
  return (anchor.line or 0) > 1 and ('%s:%d'):format(anchor.path, anchor.line) or anchor.path
end

--- @param id string? as for `with_note`
--- @param lines [integer, integer]? the first and last line that can be added, from 1
function M.edit_anchors(id, lines)
  local buffer = vim.api.nvim_get_current_buf()
  with_note(buffer, id, 'Edit the anchors of which note?', function(note, root)
    local function change(command, argument)
      argument = vim.tbl_extend('keep', argument, { id = note.id, uri = root })
      execute(buffer, command, argument, function(changed)
        local labels = table.concat(vim.tbl_map(label_of, changed.anchors or {}), ', ')
        say('note is on ' .. (labels ~= '' and labels or 'no code'))
      end)
    end
    local labels, actions = {}, {}
    local function offer(label, action)
      labels[#labels + 1], actions[label] = label, action
    end
    if lines and server.file(buffer) then
      offer('Add the code here', function()
        local uri = vim.uri_from_bufnr(buffer)
        change('lodemap.addAnchor', { uri = uri, line = lines[1] - 1, endLine = lines[2] - 1 })
      end)
    end
    offer('Add by name', function()
      ask_for_target('Add', function(target)
        change('lodemap.addAnchor', { target = target })
      end)
    end)
    for _, anchor in ipairs(note.anchors or {}) do
      offer('Remove ' .. label_of(anchor), function()
        change('lodemap.removeAnchor', { target = label_of(anchor) })
      end)
    end
    vim.ui.select(labels, { prompt = 'Anchors:' }, function(label)
      return label and actions[label]()
    end)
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
  local verbs = { 'Show', 'Edit', 'Move', 'Anchors', 'Confirm', 'Forget' }
  vim.ui.select(verbs, { prompt = 'Note:' }, function(verb)
    if verb == 'Edit' then
      M.edit(named.id)
    elseif verb == 'Move' then
      ask_for_target('Move to', function(target)
        move(buffer, vim.tbl_extend('force', named, { target = target }))
      end)
    elseif verb == 'Anchors' then
      M.edit_anchors(named.id)
    elseif verb then
      execute(buffer, ('lodemap.%sNote'):format(verb:lower()), named, function() end)
    end
  end)
end

return M
