-- The plugin's functions. :Xrefd and the <Plug> maps call these.
local list = require('xrefd.list')
local quickfix = require('xrefd.quickfix')
local server = require('xrefd.server')

local M = {}

local MAX_HISTORY = 50

---@class xrefd.Options
---@field roles? xrefd.Role[] show only these
---@field paths? string[] show only these; see :help :Xrefd-paths
---@field quickfix? boolean fill the quickfix list instead

local answer ---@type xrefd.Answer?
local history = {} ---@type { title: string, question: xrefd.Question }[]

---@param message string
local function warn(message)
  vim.notify('xrefd: ' .. message, vim.log.levels.WARN)
end

---@param title string
---@param question xrefd.Question
local function remember(title, question)
  local others = vim.tbl_filter(function(entry)
    return not vim.deep_equal(entry.question, question)
  end, history)
  history = {
    { title = title, question = question },
    unpack(others, 1, math.min(#others, MAX_HISTORY - 1)),
  }
end

---@param question xrefd.Question
---@param options xrefd.Options
local function ask(question, options)
  local asked = question.query or question.word
  vim.api.nvim_echo({ { ('xrefd: finding %s…'):format(asked) } }, false, {})
  server.ask(question, function(problem, results, encoding)
    vim.api.nvim_echo({}, false, {})
    if not results then
      return warn(problem)
    end
    local several = #results > 1 and ('%s (%d symbols)'):format(asked, #results)
    answer = {
      question = question,
      title = several or results[1] and results[1].title or asked,
      results = results,
      encoding = encoding,
      filter = { roles = options.roles or {}, paths = options.paths or {} },
    }
    remember(answer.title, question)
    local view = options.quickfix and quickfix or list
    view.show(answer)
  end)
end

---@param act fun(answer: xrefd.Answer)
local function with_answer(act)
  if answer then
    act(answer)
  else
    warn('no search yet')
  end
end

---Lists the references to the name under the cursor.
---@param options? xrefd.Options
function M.refs(options)
  ask(server.question(), options or {})
end

---@param query string a symbol's name or an OpenGrok query
---@param options? xrefd.Options
function M.search(query, options)
  ask(server.question(query), options or {})
end

---Changes the given parts of the list's filter.
---@param filter { roles?: xrefd.Role[], paths?: string[] }
function M.filter(filter)
  with_answer(function(current)
    current.filter = vim.tbl_extend('force', current.filter, filter)
    list.show(current)
  end)
end

function M.refresh()
  with_answer(function(current)
    ask(current.question, current.filter)
  end)
end

function M.cancel()
  vim.notify(server.cancel() and 'xrefd: cancelled' or 'xrefd: no search is running')
end

function M.quickfix()
  with_answer(quickfix.show)
end

function M.toggle()
  if not list.toggle() then
    with_answer(list.show)
  end
end

function M.next()
  if not list.move(1) then
    warn('no rows')
  end
end

function M.previous()
  if not list.move(-1) then
    warn('no rows')
  end
end

function M.history()
  local function title(entry)
    return entry.title
  end
  with_answer(function()
    vim.ui.select(history, { prompt = 'Search again', format_item = title }, function(entry)
      if entry then
        ask(entry.question, {})
      end
    end)
  end)
end

---Switches between a source file and its header.
function M.header()
  local buffer = vim.api.nvim_get_current_buf()
  local client, why_not = server.client(buffer, false)
  if not client then
    return warn(why_not)
  end
  local document = vim.lsp.util.make_text_document_params(buffer)
  client:request('textDocument/switchSourceHeader', document, function(failure, uri)
    if type(uri) == 'string' then
      vim.cmd.edit(vim.fn.fnameescape(vim.uri_to_fname(uri)))
    else
      warn(failure and failure.message or 'no matching source or header')
    end
  end, buffer)
end

return M
