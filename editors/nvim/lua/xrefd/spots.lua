-- Finding a name again after its file has changed. editors/vscode/src/spots.ts does the same.
--
-- Text alone cannot tell identical lines apart. So the search starts from a landmark, the nearest
-- line above that both texts hold exactly once, and compares the words from there to the next one.
local M = {}

local diff = vim.text.diff or vim.diff

---@class xrefd.Spot
---@field line integer from 1
---@field first integer in bytes, from 0
---@field last integer the byte after it

---@class xrefd.Origin: xrefd.Spot
---@field text string the line that the bytes count in
---@field lines? string[] the file as it was, if that is known

---@class xrefd.Found: xrefd.Spot
---@field fate 'same'|'edited'|'gone' edited: in a changed line; gone: about where it was

---@alias xrefd.Token { text: string, line: integer, first: integer }

---Only ASCII counts, so that neither spacing nor the file's encoding makes a difference.
---@param tokens xrefd.Token[] is added to
---@param text string
---@param line integer
---@return xrefd.Token[]
local function add_tokens(tokens, text, line)
  local at = text:find('[!-~]')
  while at do
    local word = text:match('^[0-9A-Za-z_]+', at) or text:sub(at, at)
    table.insert(tokens, { text = word, line = line, first = at - 1 })
    at = text:find('[!-~]', at + #word)
  end
  table.insert(tokens, { text = 'end of line', line = line, first = #text })
  return tokens
end

---@param tokens xrefd.Token[]
---@return string a token a line
local function joined(tokens)
  return table.concat(vim.tbl_map(function(token)
    return token.text .. '\n'
  end, tokens))
end

---@param text string
---@return string
local function key_of(text)
  return (text:gsub('[^!-~]', ''))
end

local known_unique = setmetatable({}, { __mode = 'k' })

---@param lines string[]
---@return table<string, integer|false> the line of each key; false if it has several
local function unique_lines(lines)
  if not known_unique[lines] then
    local places = {}
    for line, text in ipairs(lines) do
      local key = key_of(text)
      places[key] = places[key] == nil and key:find('[%w_]') ~= nil and line
    end
    known_unique[lines] = places
  end
  return known_unique[lines]
end

---The first and last lines of the stretch between landmarks that holds the line, before and now.
---@param before string[]
---@param line integer
---@param now string[]
---@return integer, integer, integer, integer
local function stretch(before, line, now)
  local places, marks = unique_lines(now), {}
  local from, to = 0, #before + 1
  for key, old in pairs(unique_lines(before)) do
    if old and places[key] then
      marks[old] = places[key]
      from = old <= line and math.max(from, old) or from
      to = old > line and math.min(to, old) or to
    end
  end
  local from_now, to_now = marks[from] or 0, #now + 1
  for _, place in pairs(marks) do
    to_now = place > from_now and math.min(to_now, place) or to_now
  end
  return math.max(from, 1), to - 1, math.max(from_now, 1), to_now - 1
end

---Where the token at `index` went, or else what took its place.
---@param before xrefd.Token[]
---@param index integer
---@param now xrefd.Token[]
---@return xrefd.Token?
---@return boolean is_kept
local function counterpart(before, index, now)
  local shift = 0
  local hunks =
    diff(joined(before), joined(now), { result_type = 'indices', algorithm = 'minimal' })
  for _, hunk in ipairs(hunks) do
    local start, removed, _, added = unpack(hunk)
    start = removed == 0 and start + 1 or start -- an insertion names the token before it
    if index < start then
      break
    elseif index < start + removed then
      return now[start + shift] or now[#now], false
    end
    shift = shift + added - removed
  end
  return now[index + shift], true
end

---@param origin xrefd.Origin
---@param now string[]
---@return xrefd.Found
local function follow_by_text(origin, now)
  local key = key_of(origin.text)
  local line = now[origin.line] == origin.text and origin.line or unique_lines(now)[key]
  if not line then
    return { line = math.min(origin.line, #now), first = 0, last = 0, fate = 'gone' }
  end
  local shift = #now[line]:match('^%s*') - #origin.text:match('^%s*')
  local first, last = math.max(origin.first + shift, 0), math.max(origin.last + shift, 0)
  return { line = line, first = first, last = last, fate = 'same' }
end

---@param origin xrefd.Origin
---@param now string[]
---@return boolean
local function is_unmoved(origin, now)
  for line = 1, origin.line - 1 do
    if origin.lines[line] ~= now[line] then
      return false
    end
  end
  return now[origin.line] == origin.text
end

---@param origin xrefd.Origin
---@param now string[] one line at least
---@return xrefd.Found
function M.follow(origin, now)
  local before = origin.lines or {}
  if not before[origin.line] or key_of(before[origin.line]) ~= key_of(origin.text) then
    return follow_by_text(origin, now)
  elseif is_unmoved(origin, now) then
    return { line = origin.line, first = origin.first, last = origin.last, fate = 'same' }
  end
  local from, to, from_now, to_now = stretch(before, origin.line, now)
  local old, new, index = {}, {}, nil
  for line = from, to do
    local count = #old
    add_tokens(old, line == origin.line and origin.text or before[line], line)
    if line == origin.line then
      index = count + 1
      while index < #old and old[index].first + #old[index].text <= origin.first do
        index = index + 1
      end
    end
  end
  for line = from_now, to_now do
    add_tokens(new, now[line], line)
  end
  local found, is_kept = counterpart(old, index, new)
  if not (found and is_kept) then
    found = found or { line = from_now, first = 0 }
    return { line = found.line, first = found.first, last = found.first, fate = 'gone' }
  end
  local shift = found.first - old[index].first
  return {
    line = found.line,
    first = math.max(origin.first + shift, 0),
    last = math.max(origin.last + shift, 0),
    fate = key_of(now[found.line]) == key_of(origin.text) and 'same' or 'edited',
  }
end

return M
