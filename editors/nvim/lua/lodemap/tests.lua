--- Run tests, and put their failures in the quickfix list.
local server = require('lodemap.server')

local M = {}

M.SCOPES = { 'cursor', 'file', 'changes', 'all', 'last', 'cancel' }

local TITLE = 'lodemap tests'

--- The client and the request of each run that is under way.
--- @type table<{ client: vim.lsp.Client, id: integer? }, true>
local running = {}
--- @type { client: vim.lsp.Client, argument: table }?
local last
--- @type integer?
local list_id

local function say(message, level)
  vim.notify('lodemap: ' .. message, level)
end

local function root_of(client)
  return client.root_dir or vim.fn.getcwd()
end

--- Tests run what is on the disk. The server warns of a buffer that could not be written.
local function save(client)
  for _, info in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    local is_ours = client.attached_buffers[info.bufnr]
      or (server.file(info.bufnr) and vim.fs.relpath(root_of(client), info.name))
    if is_ours then
      vim.api.nvim_buf_call(info.bufnr, function()
        pcall(vim.cmd.update)
      end)
    end
  end
end

local function entry(place, text, type)
  if not place then
    return { text = text, type = type }
  end
  local filename = vim.uri_to_fname(place.uri)
  return { filename = filename, lnum = place.line + 1, text = text, type = type }
end

local function entries(failures)
  local items = {}
  for _, failure in ipairs(failures) do
    local name = failure.test:match('::(.*)') or failure.test
    local text = name == '' and failure.message or ('%s: %s'):format(name, failure.message)
    table.insert(items, entry(failure.place, text, 'E'))
    -- The stack can be jumped to, but `:cnext` goes from one failure to the next.
    for _, frame in ipairs(failure.stack) do
      if not vim.deep_equal(frame, failure.place) then
        local item = entry(frame, 'at ' .. frame.code)
        item.valid = 0
        table.insert(items, item)
      end
    end
  end
  return items
end

--- The list of the run before is used again, unless the user has gone on to another.
local function list(failures)
  local is_current = list_id ~= nil and vim.fn.getqflist({ id = 0 }).id == list_id
  if #failures > 0 then
    vim.fn.setqflist({}, is_current and 'r' or ' ', { title = TITLE, items = entries(failures) })
    list_id = vim.fn.getqflist({ id = 0 }).id
    local window = vim.api.nvim_get_current_win()
    vim.cmd('botright copen')
    vim.api.nvim_set_current_win(window)
  elseif list_id then
    vim.fn.setqflist({}, 'r', { id = list_id, title = TITLE, items = {} })
    if is_current then
      vim.cmd.cclose()
    end
  end
end

local function show(result)
  if #result.failures > 0 or result.status == 'passed' then
    list(result.failures)
  end
  local lines = vim.split(result.summary, '\n')
  if #result.failures > 0 then -- The list has the rest.
    lines = vim.list_slice(lines, 1, result.unsaved and 2 or 1)
  end
  local is_well = result.status == 'passed' and not result.unsaved
  say(table.concat(lines, '\n'), is_well and vim.log.levels.INFO or vim.log.levels.WARN)
end

local function start(client, argument)
  save(client)
  last = { client = client, argument = argument }
  local run = { client = client }
  local quiet = vim.tbl_extend('force', argument, { quiet = true })
  local params = { command = 'lodemap.runTests', arguments = { quiet } }
  local is_sent, id = client:request('workspace/executeCommand', params, function(err, result)
    if not running[run] then
      return
    end
    running[run] = nil
    if err then
      say(err.message, vim.log.levels.ERROR)
    else
      show(result)
    end
  end)
  if not is_sent then
    return say('the server has stopped; see :checkhealth lodemap', vim.log.levels.ERROR)
  end
  run.id, running[run] = id, true
  vim.api.nvim_echo({ { 'lodemap: testing; :LodemapTest cancel stops it' } }, false, {})
end

--- @param argument table that of `lodemap.runTests`; `uri` is the project's folder by default
function M.run(buffer, argument)
  local client, problem = server.client(buffer)
  if not client then
    return say(problem, vim.log.levels.ERROR)
  end
  start(client, vim.tbl_extend('keep', argument, { uri = vim.uri_from_fname(root_of(client)) }))
end

function M.cancel()
  say(next(running) and 'cancelled' or 'no tests are running')
  for run in pairs(running) do
    run.client:cancel_request(run.id)
  end
  running = {}
end

--- @param scope string one of `SCOPES`; the cursor if empty
function M.command(scope)
  scope = vim.trim(scope)
  local buffer = vim.api.nvim_get_current_buf()
  local uri = server.file(buffer) and vim.uri_from_bufnr(buffer) or nil
  if scope == 'cancel' then
    M.cancel()
  elseif scope == 'last' then
    if not last then
      return say('no tests have run yet')
    end
    start(last.client, last.argument)
  elseif scope == 'changes' then
    M.run(buffer, { uri = uri, affected = true })
  elseif scope == 'all' then
    M.run(buffer, { uri = uri, project = 'all' })
  elseif scope ~= '' and not vim.list_contains(M.SCOPES, scope) then
    local scopes = table.concat(M.SCOPES, ', ')
    say(('no scope %q; choose from %s'):format(scope, scopes), vim.log.levels.ERROR)
  elseif not uri then
    say('this buffer is no file; try :LodemapTest changes', vim.log.levels.ERROR)
  elseif scope == 'file' then
    M.run(buffer, { uri = uri, file = true })
  else
    M.run(buffer, { uri = uri, line = vim.fn.line('.') - 1 })
  end
end

return M
