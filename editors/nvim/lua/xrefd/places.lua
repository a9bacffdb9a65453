-- Going to a row's place, which edits may have moved.
local results = require('xrefd.results')
local snapshot = require('xrefd.snapshot')
local spots = require('xrefd.spots')

local M = {}

---@param answer xrefd.Answer
---@param target xrefd.Target
---@param now string[] the lines of the target's file
---@return xrefd.Found
function M.locate(answer, target, now)
  local before = snapshot.lines_before(answer.snapshot, vim.uri_to_fname(target.uri))
  local line = target.range.start.line + 1
  local text = target.text or (before or now)[line] or ''
  local first, last = results.match_bytes(text, target.range, answer.encoding)
  return spots.follow({ line = line, first = first, last = last, text = text, lines = before }, now)
end

---@param answer xrefd.Answer
---@param target xrefd.Target
---@return lsp.Position
---@return boolean is_gone
function M.position_now(answer, target)
  local now = target.text and snapshot.lines_now(vim.uri_to_fname(target.uri))
  if not now then
    return target.range.start, false
  end
  local found = M.locate(answer, target, now)
  local character = vim.str_utfindex(now[found.line], answer.encoding, found.first, false)
  return { line = found.line - 1, character = character }, found.fate == 'gone'
end

---Shows the target in the current window.
---@param answer xrefd.Answer
---@param target xrefd.Target
function M.jump(answer, target)
  local path = vim.uri_to_fname(target.uri)
  if not snapshot.lines_now(path) then
    local name = vim.fn.fnamemodify(path, ':~:.')
    return vim.notify(('xrefd: %s was deleted'):format(name), vim.log.levels.WARN)
  end
  vim.cmd("normal! m'")
  local buffer = vim.uri_to_bufnr(target.uri)
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer({ buffer, mods = { keepjumps = true } })
  local found = M.locate(answer, target, vim.api.nvim_buf_get_lines(buffer, 0, -1, false))
  vim.api.nvim_win_set_cursor(0, { found.line, found.first })
  vim.cmd('normal! zvzz')
  if found.fate == 'gone' then
    vim.notify('xrefd: this use is no longer here; refresh to see the changes', vim.log.levels.WARN)
  end
end

return M
