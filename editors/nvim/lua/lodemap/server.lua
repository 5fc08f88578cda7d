--- Reach the language server from any buffer, attached or not.
local M = {}

local START_MS = 30000

M.INSTALL = 'Run `pipx install .` in a clone of lodemap, or set `cmd` with vim.lsp.config()'

--- @return string? path of the buffer's file
function M.file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return name ~= '' and vim.bo[buffer].buftype == '' and not name:find('^%a[%w+.-]*://') and name
    or nil
end

--- @return vim.lsp.Client? client
--- @return string? problem
function M.client(buffer)
  if vim.fn.has('nvim-0.11') == 0 then
    return nil, 'Neovim 0.11 or later is needed'
  end
  local attached = vim.lsp.get_clients({ name = 'lodemap', bufnr = buffer })[1]
  if attached then
    return attached
  end
  local config = vim.deepcopy(vim.lsp.config.lodemap)
  if type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    return nil, ('%s is not installed. %s'):format(config.cmd[1], M.INSTALL)
  end
  local file = M.file(buffer)
  if type(config.root_dir) ~= 'string' then
    config.root_dir = vim.fs.root(file or vim.fn.getcwd(), config.root_markers)
  end
  -- Attaching sends the buffer's unsaved text, which its line numbers refer to.
  local id = vim.lsp.start(config, { bufnr = buffer, attach = file ~= nil })
  local client = id and vim.lsp.get_client_by_id(id)
  vim.wait(START_MS, function()
    return not client or client.initialized or client:is_stopped()
  end)
  if client and client.initialized then
    return client
  end
  return nil, 'the server did not start; see :checkhealth lodemap'
end

--- @param done fun(problem: string?, result: any)
function M.execute(buffer, command, argument, done)
  local client, problem = M.client(buffer)
  if not client then
    return done(problem)
  end
  local params = { command = command, arguments = { argument } }
  local is_sent = client:request('workspace/executeCommand', params, function(err, result)
    done(err and err.message, result)
  end, buffer)
  if not is_sent then
    done('the server has stopped; see :checkhealth lodemap')
  end
end

return M
