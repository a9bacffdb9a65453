-- Going to a row's place, which edits may have moved.
local results = require('xrefd.results')

local M = {}

---The number of the line nearest to `line` that reads `text`. Lines count from 1.
---@param lines string[]
---@param line integer
---@param text? string
---@return integer?
function M.find_line(lines, line, text)
  for distance = 0, text and math.max(line, #lines) or -1 do
    if lines[line + distance] == text then
      return line + distance
    elseif lines[line - distance] == text then
      return line - distance
    end
  end
end

---@param buffer integer holds the target's file
---@param target xrefd.Target
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return integer line from 1
---@return integer first_byte
---@return integer end_byte
function M.locate(buffer, target, encoding)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  local reported = target.range.start.line + 1
  local line = M.find_line(lines, reported, target.text) or math.min(reported, #lines)
  return line, results.match_bytes(lines[line], target.range, encoding)
end

---Shows the target in the current window.
---@param target xrefd.Target
---@param encoding 'utf-8'|'utf-16'|'utf-32'
function M.jump(target, encoding)
  vim.cmd("normal! m'")
  local buffer = vim.uri_to_bufnr(target.uri)
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer({ buffer, mods = { keepjumps = true } })
  local line, column = M.locate(buffer, target, encoding)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.cmd('normal! zvzz')
end

return M
