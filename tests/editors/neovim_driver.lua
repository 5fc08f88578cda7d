-- Runs each line of standard input, a JSON string of Lua, and answers with a line of JSON.

_G.said = {}
vim.notify = function(message)
  table.insert(said, message)
end

function _G.wait_for(condition)
  local result
  local held = vim.wait(60000, function()
    result = condition()
    return not not result
  end, 10)
  assert(held, 'timed out; Neovim said ' .. vim.inspect(said))
  return result
end

--- Run a command, and return the next thing that is said.
function _G.reply_to(command)
  said = {}
  vim.cmd(command)
  return wait_for(function()
    return said[1]
  end)
end

--- Run what fills the quickfix or the location list, and return its entries.
function _G.listed_by(action)
  local window = vim.api.nvim_get_current_win()
  vim.fn.setqflist({}, 'f')
  vim.fn.setloclist(window, {}, 'f')
  action()
  local items = wait_for(function()
    local found = vim.list_extend(vim.fn.getqflist(), vim.fn.getloclist(window))
    return #found > 0 and found
  end)
  vim.api.nvim_set_current_win(window)
  vim.cmd('cclose | lclose')
  return vim.tbl_map(function(item)
    local file = item.bufnr > 0 and vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':.') or ''
    return { file, item.lnum, item.text }
  end, items)
end

function _G.open(file, line, word)
  vim.cmd.edit(file)
  vim.fn.cursor(line, vim.fn.getline(line):find(word, 1, true))
  wait_for(function()
    return vim.lsp.get_clients({ name = 'lodemap', bufnr = 0 })[1]
  end)
end

function _G.hover()
  vim.lsp.buf.hover()
  local window = wait_for(function()
    local id = vim.b.lsp_floating_preview
    return id and vim.api.nvim_win_is_valid(id) and id
  end)
  local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
  vim.api.nvim_win_close(window, true)
  return table.concat(lines, '\n')
end

function _G.health()
  vim.cmd('checkhealth lodemap')
  wait_for(function()
    return vim.bo.filetype == 'checkhealth'
  end)
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

--- Attach a server that lives in Neovim, has some capabilities, and answers from a table.
function _G.start_other(name, capabilities, answers)
  answers = vim.tbl_extend('force', answers or {}, { initialize = { capabilities = capabilities } })
  local function cmd(dispatchers)
    local is_closing = false
    local function close()
      is_closing = true
      dispatchers.on_exit(0, 0)
    end
    return {
      request = function(method, _, reply)
        reply(nil, answers[method])
        return true, 1
      end,
      notify = function(method)
        return method ~= 'exit' or close()
      end,
      is_closing = function()
        return is_closing
      end,
      terminate = close,
    }
  end
  local id = vim.lsp.start({ name = name, cmd = cmd })
  return wait_for(function()
    return vim.lsp.get_clients({ id = id, bufnr = 0 })[1] and id
  end)
end

--- The names of the clients that Neovim would ask, in the current buffer.
function _G.asked_for(method)
  local clients = vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/' .. method })
  return table.concat(vim.fn.sort(vim.tbl_map(function(client)
    return client.name
  end, clients)), ' ')
end

for line in io.lines() do
  local ok, result = pcall(assert(loadstring(vim.json.decode(line))))
  io.stdout:write(vim.json.encode({ ok = ok, result = result }), '\n')
  io.stdout:flush()
end
