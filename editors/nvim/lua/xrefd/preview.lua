-- A floating window with the code around a row. It shows a copy, so that moving through
-- thousands of rows opens no buffers and wakes no language servers.
local places = require('xrefd.places')
local snapshot = require('xrefd.snapshot')

local M = {}

local MAX_HEIGHT = 15
local namespace = vim.api.nvim_create_namespace('xrefd.preview')
local window ---@type integer?

---@param uri string
---@param list_window integer
---@return integer
local function open(uri, list_window)
  local path = vim.uri_to_fname(uri)
  local buffer = vim.api.nvim_create_buf(false, true)
  local lines = snapshot.lines_now(path) or { 'Cannot read ' .. path }
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.b[buffer].xrefd_uri = uri
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].syntax = vim.filetype.match({ buf = buffer, filename = path }) or ''
  local top, left = unpack(vim.api.nvim_win_get_position(list_window))
  local opened = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'SW',
    row = top,
    col = left,
    width = math.max(vim.api.nvim_win_get_width(list_window) - 2, 1),
    height = math.max(math.min(MAX_HEIGHT, top - 2), 3),
    style = 'minimal',
    border = 'rounded',
    title = vim.fn.fnamemodify(path, ':~:.'),
    focusable = false,
  })
  local options = vim.wo[opened][0]
  options.number, options.cursorline, options.wrap, options.foldenable = true, true, false, false
  return opened
end

function M.close()
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  window = nil
end

---@param answer xrefd.Answer
---@param target xrefd.Target
---@param list_window integer
function M.show(answer, target, list_window)
  local is_open = window and vim.api.nvim_win_is_valid(window)
  if not (is_open and vim.b[vim.api.nvim_win_get_buf(window)].xrefd_uri == target.uri) then
    M.close()
    window = open(target.uri, list_window)
  end
  local buffer = vim.api.nvim_win_get_buf(window)
  local found = places.locate(answer, target, vim.api.nvim_buf_get_lines(buffer, 0, -1, false))
  local match = { id = 1, end_col = found.last, hl_group = 'XrefdMatch', strict = false }
  vim.api.nvim_buf_set_extmark(buffer, namespace, found.line - 1, found.first, match)
  vim.api.nvim_win_set_cursor(window, { found.line, found.first })
  vim.api.nvim_win_call(window, function()
    vim.cmd('normal! zz')
  end)
end

return M
