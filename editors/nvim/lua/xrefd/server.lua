-- Questions to the language server.
local places = require('xrefd.places')

local M = {}

M.HOW_TO_INSTALL = 'Install it with `pipx install` or `pip install`, followed by the path or git '
  .. "URL of xrefd's repository, or set cmd with vim.lsp.config('xrefd', ...)."

local START_MILLISECONDS = 20000

---@class xrefd.Question
---@field buffer integer
---@field query? string without one, the question is about the place
---@field line integer from 1
---@field column integer in bytes, from 0
---@field line_text string
---@field word string

---@type { client: vim.lsp.Client, id: integer }?
local pending

---@param text string
---@param column integer
---@return string
local function word_at(text, column)
  local after = text:sub(column + 1):match('^[%w_]*')
  return text:sub(1, column):match('[%w_]*$') .. after
end

---@param query? string
---@return xrefd.Question
function M.question(query)
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local text = vim.api.nvim_get_current_line()
  return {
    buffer = vim.api.nvim_get_current_buf(),
    query = query,
    line = line,
    column = column,
    line_text = text,
    word = word_at(text, column),
  }
end

---The buffer's client, started if need be. A query may come from any buffer.
---@param buffer integer
---@param any_buffer boolean
---@return vim.lsp.Client? client
---@return string? why_not
function M.client(buffer, any_buffer)
  local client = vim.lsp.get_clients({ name = 'xrefd', bufnr = buffer })[1]
    or (any_buffer and vim.lsp.get_clients({ name = 'xrefd' })[1])
  if client then
    return client
  end
  local config = vim.deepcopy(vim.lsp.config.xrefd)
  local is_served = vim.list_contains(config.filetypes or {}, vim.bo[buffer].filetype)
  if not (is_served or any_buffer) then
    return nil, ("files of the type '%s' are not read"):format(vim.bo[buffer].filetype)
  elseif type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    return nil, ('cannot find "%s". %s'):format(config.cmd[1], M.HOW_TO_INSTALL)
  end
  if type(config.root_dir) ~= 'string' then
    local folder = vim.fn.getcwd()
    config.root_dir = vim.fs.root(is_served and buffer or folder, config.root_markers)
      or (not is_served and folder or nil)
  end
  local id = vim.lsp.start(config, { bufnr = buffer, attach = is_served })
  client = id and vim.lsp.get_client_by_id(id)
  vim.wait(START_MILLISECONDS, function()
    return not client or client.initialized or client:is_stopped()
  end, 20)
  if client and client.initialized then
    return client
  end
  return nil, 'the server did not start; see :checkhealth xrefd'
end

---After edits, the old position may hold another name, whose references would mislead.
---@param question xrefd.Question
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return lsp.Position?
local function current_position(question, encoding)
  local lines = vim.api.nvim_buf_get_lines(question.buffer, 0, -1, false)
  local line = places.find_line(lines, question.line, question.line_text) or question.line
  if lines[line] and word_at(lines[line], question.column) == question.word then
    local character = vim.str_utfindex(lines[line], encoding, question.column, false)
    return { line = line - 1, character = character }
  end
end

---Neovim 0.12 decodes null as vim.NIL, which counts as true.
---@param value any
---@return any
local function without_nulls(value)
  if type(value) == 'table' then
    for key, item in pairs(value) do
      value[key] = without_nulls(item)
    end
  end
  if value ~= vim.NIL then
    return value
  end
end

---@return boolean was_pending
function M.cancel()
  local request = pending
  pending = nil
  return request ~= nil and request.client:cancel_request(request.id)
end

---Cancels the question before it, whose `done` is then never called.
---@param question xrefd.Question
---@param done fun(problem?: string, results?: xrefd.Result[], encoding?: string)
function M.ask(question, done)
  local is_loaded = vim.api.nvim_buf_is_loaded(question.buffer)
  if not (is_loaded or question.query) then
    return done('the buffer of this search was closed')
  end
  local buffer = is_loaded and question.buffer or vim.api.nvim_get_current_buf()
  local client, why_not = M.client(buffer, question.query ~= nil)
  if not client then
    return done(why_not)
  end
  local params = { query = question.query }
  if vim.lsp.buf_is_attached(buffer, client.id) then
    params.textDocument = vim.lsp.util.make_text_document_params(buffer)
  end
  if not question.query then
    params.position = current_position(question, client.offset_encoding)
    if not params.position then
      return done(
        ('"%s" is no longer where it was; ask from one of its uses'):format(question.word)
      )
    end
  end
  M.cancel()
  local request = { client = client }
  local method = question.query and 'xrefd/search' or 'xrefd/references'
  local is_sent, id = client:request(method, params, function(failure, reply)
    if pending ~= request then
      return
    end
    pending, reply = nil, without_nulls(reply)
    if failure or not reply then
      local nothing = question.query and 'nothing matches ' .. question.query or 'no name here'
      return done(failure and failure.message or nothing)
    end
    done(nil, reply.results, client.offset_encoding)
  end, buffer)
  if not is_sent then
    return done('the server has stopped; see :checkhealth xrefd')
  end
  request.id, pending = id, request
end

return M
