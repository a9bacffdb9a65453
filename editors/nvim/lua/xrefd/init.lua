-- The plugin's functions. :Xrefd and the <Plug> maps call these.
local list = require('xrefd.list')
local questions = require('xrefd.questions')
local quickfix = require('xrefd.quickfix')
local results = require('xrefd.results')
local server = require('xrefd.server')
local snapshot = require('xrefd.snapshot')
local tree = require('xrefd.tree')

local M = {}

local MAX_HISTORY = 50
local CALL_DEPTH = 2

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
---@param asked xrefd.Question as it was before edits moved its place
local function remember(title, question, asked)
  local others = vim.tbl_filter(function(entry)
    return entry.question ~= asked and not vim.deep_equal(entry.question, question)
  end, history)
  history = {
    { title = title, question = question },
    unpack(others, 1, math.min(#others, MAX_HISTORY - 1)),
  }
end

---@param is_disk_checked boolean
local function notice_changes(is_disk_checked)
  if answer then
    snapshot.check_buffers(answer.snapshot)
    list.show_changes(answer, is_disk_checked and snapshot.check_disk(answer.snapshot))
  end
end

local function watch_for_changes()
  local group = vim.api.nvim_create_augroup('xrefd.changes', {})
  local function on(events, is_disk_checked)
    local callback = vim.schedule_wrap(function()
      notice_changes(is_disk_checked)
    end)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  on({ 'TextChanged', 'TextChangedI' }, false)
  on({ 'FocusGained', 'ShellCmdPost', 'TermLeave', 'WinEnter' }, true)
end

---@param question xrefd.Question
---@param options xrefd.Options
---@param earlier? xrefd.Answer the answer that is being refreshed
local function ask(question, options, earlier)
  local asked = question.query or question.word
  vim.api.nvim_echo({ { ('xrefd: finding %s…'):format(asked) } }, false, {})
  server.ask(question, earlier, function(problem, new)
    vim.api.nvim_echo({}, false, {})
    if problem then
      return warn(problem)
    end
    answer = new
    local first = answer.results[1]
    answer.title = results.title(asked, answer.results)
    answer.filter = { roles = options.roles or {}, paths = options.paths or {} }
    if answer.question.origin and #answer.results == 1 then
      answer.question.symbol = first.symbol.qualifiedName
    end
    snapshot.add_files(answer.snapshot, results.all_files(answer.results))
    snapshot.check_buffers(answer.snapshot)
    snapshot.check_disk(answer.snapshot)
    watch_for_changes()
    remember(answer.title, answer.question, question)
    if options.quickfix then
      quickfix.show(answer)
    else
      list.show(answer, earlier)
    end
  end)
end

---@param act fun(answer: xrefd.Answer)
local function with_answer(act)
  if answer then
    notice_changes(true)
    act(answer)
  else
    warn('no search yet')
  end
end

---Lists the references to the name under the cursor.
---@param options? xrefd.Options
function M.refs(options)
  ask(questions.at_cursor(), options or {})
end

---@param query string a symbol's name, a flag, a message or an OpenGrok query
---@param options? xrefd.Options
function M.search(query, options)
  ask(questions.of_query(query), options or {})
end

---Changes the given parts of the list's filter.
---@param filter { roles?: xrefd.Role[], paths?: string[] }
function M.filter(filter)
  with_answer(function(current)
    current.filter = vim.tbl_extend('force', current.filter, filter)
    list.show(current, current)
  end)
end

function M.refresh()
  with_answer(function(current)
    ask(current.question, current.filter, current)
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

---@param step 1|-1
local function move(step)
  notice_changes(true)
  if not list.move(step) then
    warn('no rows')
  end
end

function M.next()
  move(1)
end

function M.previous()
  move(-1)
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

---@class xrefd.CallOptions
---@field depth? integer
---@field roles? xrefd.Role[] of the uses of the symbol itself
---@field wide? boolean also follow a dispatch that has many functions

---@param options? xrefd.CallOptions
function M.callers(options)
  tree.ask('callers', vim.tbl_extend('keep', options or {}, { depth = CALL_DEPTH }), true)
end

---@param options? xrefd.CallOptions
function M.callees(options)
  tree.ask('callees', vim.tbl_extend('keep', options or {}, { depth = CALL_DEPTH }), true)
end

---The shortest chains of calls from the function under the cursor.
---@param to string
---@param options? xrefd.CallOptions
function M.chains(to, options)
  tree.ask('paths', vim.tbl_extend('force', options or {}, { to = to }), true)
end

---@param diff string[] the lines of a unified diff that the tree has applied
function M.impact(diff)
  tree.ask('impact', { diff = table.concat(diff, '\n') .. '\n' }, false)
end

---@param paths string[] files and folders
function M.unused(paths)
  local within = vim.tbl_map(function(path)
    return vim.uri_from_fname(vim.fn.fnamemodify(path, ':p'))
  end, paths)
  tree.ask('unused', { within = within }, false)
end

---For 'statusline': how much is linked, while that goes on.
---@return string
function M.status()
  return require('xrefd.status').text()
end

---Switches between a source file and its header.
function M.header()
  local buffer = vim.api.nvim_get_current_buf()
  server.with_client(buffer, false, function(client, why_not)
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
  end)
end

return M
