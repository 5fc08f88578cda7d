--- Leave a feature to another language server that is attached to the same buffer and has it.
local M = {}

local FEATURE_OF = {
  ['textDocument/definition'] = 'definition',
  ['textDocument/typeDefinition'] = 'typeDefinition',
  ['textDocument/implementation'] = 'implementation',
  ['textDocument/references'] = 'references',
  ['textDocument/documentHighlight'] = 'highlights',
  ['textDocument/documentSymbol'] = 'outline',
  ['textDocument/prepareCallHierarchy'] = 'callHierarchy',
  ['textDocument/prepareTypeHierarchy'] = 'typeHierarchy',
  ['textDocument/prepareRename'] = 'rename',
  ['textDocument/rename'] = 'rename',
  ['textDocument/completion'] = 'completion',
  ['textDocument/signatureHelp'] = 'signatureHelp',
  ['textDocument/foldingRange'] = 'folding',
  ['textDocument/selectionRange'] = 'selectionRanges',
}
local IMPORT_FIX = 'lodemap: Add `'

--- `disable = { hover = false }` asks for the feature whatever else is attached.
local function is_wanted(client, feature)
  local disabled = vim.tbl_get(client.settings, 'lodemap', 'disable')
    or vim.tbl_get(client.config, 'init_options', 'disable')
  return type(disabled) == 'table' and disabled[feature] == false
end

--- Linters and assistants have hovers, completions and actions too, but no definitions.
local function is_language_server(other, buffer)
  return other.name ~= 'lodemap' and other:supports_method('textDocument/definition', buffer)
end

--- @param buffer integer? any, if nil
--- @return vim.lsp.Client[] the servers that a feature is left to
local function takers(client, feature, method, buffer)
  if is_wanted(client, feature) then
    return {}
  end
  return vim.tbl_filter(function(other)
    return not other:is_stopped()
      and is_language_server(other, buffer)
      and other:supports_method(method, buffer)
  end, vim.lsp.get_clients({ bufnr = buffer }))
end

local function gives_way(client, feature, method, buffer)
  return #takers(client, feature, method, buffer) > 0
end

local function resolved(buffer)
  return type(buffer) == 'number' and buffer ~= 0 and buffer or vim.api.nvim_get_current_buf()
end

--- @return fun(uri: string): boolean whether a file, open or not, is of one of their languages
local function is_of(others)
  local filetypes = {}
  for _, other in ipairs(others) do
    for _, filetype in ipairs(other.config.filetypes or {}) do
      filetypes[filetype] = true
    end
    for buffer in pairs(other.attached_buffers) do
      filetypes[vim.bo[buffer].filetype] = true
    end
  end
  return function(uri)
    if #others == 0 then
      return false
    end
    local name = vim.uri_to_fname(uri)
    -- Some endings, such as `.ts`, are told apart only with contents.
    return filetypes[vim.filetype.match({ filename = name, contents = { '' } }) or false] or false
  end
end

local function without(items, is_taken)
  return vim.tbl_filter(function(item)
    return not is_taken(item)
  end, items)
end

--- For the answers that are only in part another server's to give.
local TRIMMED = {
  ['textDocument/codeAction'] = function(client, actions, buffer)
    local is_taken = gives_way(client, 'importFixes', 'textDocument/codeAction', buffer)
    return without(actions, function(action)
      return is_taken and vim.startswith(action.title, IMPORT_FIX)
    end)
  end,
  ['workspace/symbol'] = function(client, symbols, buffer)
    local is_theirs = is_of(takers(client, 'workspaceSymbols', 'workspace/symbol', buffer))
    return without(symbols, function(symbol)
      return is_theirs(symbol.location.uri)
    end)
  end,
  ['workspace/willRenameFiles'] = function(client, edit)
    local is_theirs = is_of(takers(client, 'fileRename', 'workspace/willRenameFiles'))
    for uri in pairs(edit.changes or {}) do
      edit.changes[uri] = not is_theirs(uri) and edit.changes[uri] or nil
    end
    edit.documentChanges = edit.documentChanges
      and without(edit.documentChanges, function(change)
        return is_theirs(change.textDocument.uri)
      end)
    return edit
  end,
}

local function limit_requests(client)
  local supports_method, request = client.supports_method, client.request

  local function is_left(method, buffer)
    local feature = FEATURE_OF[method]
    local asked = feature == 'rename' and 'textDocument/rename' or method
    return feature ~= nil and gives_way(client, feature, asked, resolved(buffer))
  end

  function client.supports_method(self, method, buffer)
    return not is_left(method, buffer) and supports_method(self, method, buffer)
  end

  function client.request(self, method, params, handler, buffer)
    local asked_in, sent = resolved(buffer), method
    handler = handler or self.handlers[method] or vim.lsp.handlers[method]
    if method == 'textDocument/hover' and gives_way(client, 'hover', method, asked_in) then
      local at = vim.tbl_extend('force', params.position, { uri = params.textDocument.uri })
      sent = 'workspace/executeCommand'
      params = { command = 'lodemap.hoverNotes', arguments = { at } }
    end
    -- A plug-in may ask without `supports_method`, or have asked that before the other server came.
    local is_dropped = is_left(method, asked_in)
    return request(self, sent, params, handler and function(err, result, context, ...)
      if is_dropped then
        err, result = nil, nil
      elseif result and TRIMMED[method] then
        result = TRIMMED[method](client, result, asked_in)
      end
      context.method = method
      return handler(err, result, context, ...)
    end, buffer)
  end
end

--- Unlike a stale note or a failed test, which no other server knows of.
local function is_about_code(diagnostic)
  local is_hint = diagnostic.severity == vim.lsp.protocol.DiagnosticSeverity.Hint
  return diagnostic.source == 'lodemap' and not is_hint
end

--- @return fun(buffer: integer) shows a buffer's diagnostics again
local function limit_diagnostics(client)
  local method = 'textDocument/publishDiagnostics'
  local publish, last = client.handlers[method], {}

  local function show(params, context)
    local is_taken = #params.diagnostics > 0
      and gives_way(client, 'diagnostics', 'textDocument/definition', vim.uri_to_bufnr(params.uri))
    local kept = without(params.diagnostics, function(each)
      return is_taken and is_about_code(each)
    end)
    local handler = publish or vim.lsp.handlers[method]
    handler(nil, vim.tbl_extend('force', params, { diagnostics = kept }), context)
  end

  client.handlers = vim.tbl_extend('force', {}, client.handlers) -- The config's table is shared.
  client.handlers[method] = function(_, params, context)
    last[vim.uri_to_fname(params.uri)] = #params.diagnostics > 0 and { params, context } or nil
    show(params, context)
  end
  return function(buffer)
    local published = last[vim.api.nvim_buf_get_name(buffer)]
    return published and show(unpack(published))
  end
end

--- To be called when any client has attached to a buffer, or is leaving it.
function M.follow(client, buffer)
  if client and client.name == 'lodemap' and not client.lodemap_refresh then
    limit_requests(client)
    client.lodemap_refresh = limit_diagnostics(client)
  end
  -- Neovim counts a client in, or out, only after the event.
  vim.schedule(function()
    if vim.api.nvim_buf_is_valid(buffer) then
      for _, own in ipairs(vim.lsp.get_clients({ name = 'lodemap', bufnr = buffer })) do
        if own.lodemap_refresh then
          own.lodemap_refresh(buffer)
        end
      end
    end
  end)
end

return M
