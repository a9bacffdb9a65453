-- Going on from the same row when a list is made again.
local M = {}

---@param line xrefd.Line
---@return string? nil unless the line is a row
local function file_of(line)
  return line.list and ('%s %s'):format(line.target.uri, line.list)
end

---@param a lsp.Position
---@param b lsp.Position
---@return integer
local function compare(a, b)
  return a.line ~= b.line and a.line - b.line or a.character - b.character
end

---@param lines xrefd.Line[]
---@param file string
---@param place lsp.Position
---@return integer? the file's nearest row at or after the place
---@return integer? the file's last row
local function nearest(lines, file, place)
  local best, last
  for number, line in ipairs(lines) do
    if file_of(line) == file then
      local start = line.target.range.start
      local is_nearer = not best or compare(start, lines[best].target.range.start) < 0
      best, last = compare(start, place) >= 0 and is_nearer and number or best, number
    end
  end
  return best, last
end

---The new line of an old row or, where that is gone, of the row that followed it.
---@param old xrefd.Line[]
---@param number integer of a row in `old`
---@param place lsp.Position where edits have put that row
---@param new xrefd.Line[]
---@return integer? nil if none followed
---@return boolean is_same
function M.resume(old, number, place, new)
  local best, last = nearest(new, file_of(old[number]), place)
  if best then
    return best, compare(new[best].target.range.start, place) == 0
  end
  local firsts = {}
  for at = #new, (last or 0) + 1, -1 do
    if file_of(new[at]) then
      firsts[file_of(new[at])], best = at, at
    end
  end
  for at = number, last and 0 or #old do
    if firsts[file_of(old[at])] then
      return firsts[file_of(old[at])], false
    end
  end
  return last and best, false
end

return M
