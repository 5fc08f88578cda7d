--- :checkhealth lodemap
local server = require('lodemap.server')

local M = {}

local PATIENCE_MS = 30000

local function check_executable(cmd)
  if type(cmd) ~= 'table' then
    return vim.health.info('`cmd` is a function, so the executable is not checked')
  end
  local program = vim.fn.exepath(cmd[1])
  if program == '' then
    return vim.health.error(('%s is not installed, or not on the PATH'):format(cmd[1]), server.INSTALL)
  end
  -- What comes before `lsp` may be a launcher, such as `uv run lodemap`.
  local command = { program }
  for index = 2, #cmd do
    if cmd[index] == 'lsp' then
      break
    end
    table.insert(command, cmd[index])
  end
  table.insert(command, '--version')
  local started, done = pcall(function()
    return vim.system(command, { text = true }):wait(PATIENCE_MS)
  end)
  if started and done.code == 0 and vim.startswith(done.stdout, 'lodemap ') then
    vim.health.ok(('%s (%s)'):format(vim.trim(done.stdout), program))
  else
    local cause = started and vim.trim(done.stderr .. done.stdout) or done
    vim.health.error(('%s does not run as lodemap: %s'):format(program, cause), server.INSTALL)
  end
end

local function check_index(client, buffer)
  local argument = { tool = 'status', uri = buffer and vim.uri_from_bufnr(buffer) }
  local params = { command = 'lodemap.runTool', arguments = { argument } }
  local reply, problem = client:request_sync('workspace/executeCommand', params, PATIENCE_MS)
  if not reply or reply.err then
    local cause = reply and reply.err.message or problem or 'no answer'
    return vim.health.error('No index: ' .. cause, 'Run `lodemap doctor` in the project')
  end
  local status = reply.result.answer
  vim.health.ok(('%s: %d files, %d symbols'):format(status.root, status.files, status.symbols))
  if status.pending then
    vim.health.info(('%d files are still to be parsed'):format(status.pending))
  end
  for _, warning in ipairs(status.warnings or {}) do
    vim.health.warn(warning)
  end
end

function M.check()
  vim.health.start('Installation')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  check_executable(vim.lsp.config.lodemap.cmd)
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('lodemap') then
    vim.health.warn('The server is not enabled', "Add vim.lsp.enable('lodemap') to your init.lua")
  end

  vim.health.start('Index')
  local clients = vim.lsp.get_clients({ name = 'lodemap' })
  if #clients == 0 then
    vim.health.info('No server is running. One starts when you open a source file.')
  end
  for _, client in ipairs(clients) do
    check_index(client, (next(client.attached_buffers)))
  end
end

return M
