-- The window for callers, callees, chains of calls, a diff's impact and unused code.
local places = require('xrefd.places')
local server = require('xrefd.server')
local snapshot = require('xrefd.snapshot')

local M = {}

local NAME = 'xrefd://program'
local HEIGHT = 15
local NAMESPACE = vim.api.nvim_create_namespace('xrefd.tree')

---@class xrefd.Item
---@field label string
---@field detail string
---@field location? lsp.Location
---@field children xrefd.Item[]

---@class xrefd.Line
---@field label string with its indentation
---@field detail string
---@field highlight? string
---@field location? lsp.Location

---@param text string
---@return string
local function one_line(text)
  return (text:gsub('%c', ' '))
end

---@param lines xrefd.Line[]
---@param items xrefd.Item[]
---@param depth integer
local function add_items(lines, items, depth)
  for _, item in ipairs(items) do
    local label = ('  '):rep(depth) .. one_line(item.label)
    table.insert(lines, { label = label, detail = one_line(item.detail), location = item.location })
    add_items(lines, item.children, depth + 1)
  end
end

---@return integer buffer which the current window shows
local function open()
  local buffer = vim.fn.bufadd(NAME)
  vim.bo[buffer].buftype, vim.bo[buffer].swapfile = 'nofile', false
  vim.fn.bufload(buffer)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    window = vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1, height = HEIGHT })
  end
  vim.api.nvim_set_current_win(window)
  vim.cmd('setlocal nowrap nonumber cursorline winfixheight shiftwidth=2')
  vim.cmd('setlocal foldmethod=indent foldlevel=99 foldignore= filetype=xrefd-program')
  return buffer
end

---@param answer { snapshot: table, encoding: string }
---@param location? lsp.Location
local function jump(answer, location)
  if not location then
    return vim.cmd('silent! normal! jza')
  end
  local own = vim.api.nvim_get_current_win()
  vim.cmd.wincmd('p')
  if vim.api.nvim_get_current_win() == own or vim.bo.buftype ~= '' then
    vim.cmd('topleft new')
  end
  places.jump(answer, location)
end

---@param reply { title: string, items: xrefd.Item[], notes: string[] }
---@param answer { snapshot: table, encoding: string }
local function show(reply, answer)
  local lines = { { label = one_line(reply.title), detail = '', highlight = 'Title' } }
  for _, note in ipairs(reply.notes) do
    table.insert(lines, { label = 'Note: ' .. one_line(note), detail = '', highlight = 'WarningMsg' })
  end
  add_items(lines, reply.items, 0)
  local files, texts = {}, {}
  for number, line in ipairs(lines) do
    texts[number] = line.label .. (line.detail == '' and '' or '  ' .. line.detail)
    files[#files + 1] = line.location and { uri = line.location.uri, groups = { {} } } or nil
  end
  snapshot.add_files(answer.snapshot, files)
  local buffer = open()
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, texts)
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  for number, line in ipairs(lines) do
    local span = { end_col = #texts[number], hl_group = line.highlight or 'Comment' }
    vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, number - 1, line.highlight and 0 or #line.label, span)
  end
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  vim.keymap.set('n', '<CR>', function()
    jump(answer, lines[vim.fn.line('.')].location)
  end, { buffer = buffer, desc = 'xrefd: go to this place' })
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'xrefd: close' })
end

---@param method 'callers'|'callees'|'paths'|'impact'|'unused'
---@param params table
---@param is_at_cursor boolean
function M.ask(method, params, is_at_cursor)
  local buffer, window = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()
  local answer = {}
  server.request(buffer, not is_at_cursor, function(client)
    answer.snapshot, answer.encoding = snapshot.of_buffers(), client.offset_encoding
    local place = vim.lsp.buf_is_attached(buffer, client.id)
      and vim.api.nvim_win_is_valid(window)
      and vim.lsp.util.make_position_params(window, client.offset_encoding)
    return 'xrefd/' .. method, vim.tbl_extend('force', place or {}, params)
  end, function(problem, reply)
    if reply then
      show(reply, answer)
    else
      vim.notify('xrefd: ' .. (problem or 'no name here'), vim.log.levels.WARN)
    end
  end)
end

return M
