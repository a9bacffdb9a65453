-- Questions to the language server.
local questions = require('xrefd.questions')
local snapshot = require('xrefd.snapshot')

local M = {}

M.HOW_TO_INSTALL = 'Install it with `pipx install` or `pip install`, followed by the path or git '
  .. "URL of xrefd's repository, or set cmd with vim.lsp.config('xrefd', ...)."

-- A slow machine may need longer, so the program is only reported, not ended.
local SILENT_SECONDS = 10
local POLL_MILLISECONDS = 20

---@type { client?: vim.lsp.Client, id?: integer }? with neither while the server starts
local pending

---@param buffer integer
---@param any_buffer boolean
---@return vim.lsp.Client? client which may still be starting
---@return string? why_not
local function find_or_start(buffer, any_buffer)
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
  local options = { bufnr = buffer, attach = is_served, reuse_client = config.reuse_client }
  local id = vim.lsp.start(config, options)
  return id and vim.lsp.get_client_by_id(id), 'the server did not start; see :checkhealth xrefd'
end

---Calls `use` with the buffer's client, started if need be. Neovim stays usable meanwhile.
---@param buffer integer
---@param any_buffer boolean whether another buffer's client will do
---@param use fun(client?: vim.lsp.Client, why_not?: string)
---@param is_wanted? fun(): boolean ends the wait once it is false
function M.with_client(buffer, any_buffer, use, is_wanted)
  local client, why_not = find_or_start(buffer, any_buffer)
  if not client then
    return use(nil, why_not)
  end
  local program = type(client.config.cmd) == 'table' and client.config.cmd[1] or 'the server'
  local patience = vim.uv.now() + SILENT_SECONDS * 1000
  local function poll()
    if is_wanted and not is_wanted() then
      return
    elseif client:is_stopped() then
      return use(
        nil,
        ('%s stopped before it answered; :checkhealth xrefd says why'):format(program)
      )
    elseif client.initialized then
      return use(client)
    elseif vim.uv.now() > patience then
      patience = math.huge
      local message = 'xrefd: %s has not answered in %d seconds; is cmd the right program?'
      vim.notify(message:format(program, SILENT_SECONDS), vim.log.levels.WARN)
    end
    vim.defer_fn(poll, POLL_MILLISECONDS)
  end
  poll()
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
  return request ~= nil and (not request.id or request.client:cancel_request(request.id))
end

---@param question xrefd.Question
---@param client vim.lsp.Client
---@param buffer integer
---@return string method
---@return table params
local function request_for(question, client, buffer)
  if question.query then
    local is_attached = vim.lsp.buf_is_attached(buffer, client.id)
    local document = is_attached and vim.lsp.util.make_text_document_params(buffer) or nil
    return 'xrefd/search', { query = question.query, textDocument = document }
  end
  local origin = question.origin
  local character = vim.str_utfindex(origin.text, client.offset_encoding, origin.last, false)
  local position = { line = origin.line - 1, character = character }
  return 'xrefd/references', { textDocument = { uri = question.uri }, position = position }
end

---Cancels the request before it, whose `done` is then never called.
---@param buffer integer
---@param any_buffer boolean whether another buffer's client will do
---@param compose fun(client: vim.lsp.Client): string?, table|string the request, or why there is none
---@param done fun(problem?: string, reply?: table)
function M.request(buffer, any_buffer, compose, done)
  M.cancel()
  local request = {}
  pending = request
  local function finish(...)
    pending = nil
    done(...)
  end
  local function is_wanted()
    return pending == request
  end
  M.with_client(buffer, any_buffer, function(client, why_not)
    if not client then
      return finish(why_not)
    end
    local method, params = compose(client)
    if not method then
      return finish(params)
    end
    local is_sent, id = client:request(method, params, function(failure, reply)
      if is_wanted() then
        finish(failure and failure.message, without_nulls(reply))
      end
    end, buffer)
    if not is_sent then
      return finish('the server has stopped; see :checkhealth xrefd')
    end
    request.client, request.id = client, id
  end, is_wanted)
end

---@param asked xrefd.Question
---@param earlier? xrefd.Answer the answer that is being refreshed
---@param done fun(problem?: string, answer?: xrefd.Answer) the answer has no title or filter yet
function M.ask(asked, earlier, done)
  local is_loaded = vim.api.nvim_buf_is_loaded(asked.buffer)
  local buffer = is_loaded and asked.buffer or vim.api.nvim_get_current_buf()
  local answer = {}
  M.request(buffer, asked.query ~= nil or not is_loaded, function(client)
    answer.question = questions.up_to_date(asked, earlier)
    if not answer.question then
      return nil, ('"%s" is no longer where it was; ask from one of its uses'):format(asked.word)
    end
    answer.encoding, answer.snapshot = client.offset_encoding, snapshot.of_buffers()
    return request_for(answer.question, client, buffer)
  end, function(problem, reply)
    answer.results = (reply or {}).results
    done(problem or not answer.results and 'no name here' or nil, answer)
  end)
end

return M
