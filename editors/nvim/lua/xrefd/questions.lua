-- What the user asks, kept in a form that can be asked again.
local places = require('xrefd.places')
local results = require('xrefd.results')
local snapshot = require('xrefd.snapshot')
local spots = require('xrefd.spots')

local M = {}

local MAX_ROWS_TRIED = 30

---@class xrefd.Question
---@field buffer integer picks the server
---@field query? string without one, the question is about the place
---@field uri? string
---@field origin? xrefd.Origin from the word's start to the cursor
---@field word? string
---@field symbol? string the qualified name of the one symbol that was found there

---@param buffer integer
---@param uri string
---@param lines string[]
---@param line integer from 1
---@param column integer in bytes, from 0
---@return xrefd.Question
local function place_at(buffer, uri, lines, line, column)
  local text = lines[line]
  column = math.min(column, #text)
  local head, tail = text:sub(1, column):match('[%w_]*$'), text:sub(column + 1):match('^[%w_]*')
  local origin = { line = line, first = column - #head, last = column, text = text, lines = lines }
  return { buffer = buffer, uri = uri, origin = origin, word = head .. tail }
end

---@return xrefd.Question
function M.at_cursor()
  local buffer, lines = vim.api.nvim_get_current_buf(), vim.api.nvim_buf_get_lines(0, 0, -1, false)
  return place_at(buffer, vim.uri_from_bufnr(buffer), lines, unpack(vim.api.nvim_win_get_cursor(0)))
end

---@param query string
---@return xrefd.Question
function M.of_query(query)
  return { buffer = vim.api.nvim_get_current_buf(), query = query }
end

---A certain use of the same symbol in a line that is as it was, a declaration if possible.
---@param question xrefd.Question
---@param earlier xrefd.Answer
---@return xrefd.Question?
local function untouched_use(question, earlier)
  local declarations, uses = {}, {}
  results.each_row(earlier.results[1].files, function(row, _, file)
    local first, last = results.match_bytes(row.text, row.range, earlier.encoding)
    local is_plain = row.certainty == 'bound' and results.caveats(row) == ''
    if is_plain and row.text:sub(first + 1, last) == question.word then
      local is_declaring = row.role == 'declaration' or row.role == 'definition'
      local target = { uri = file.uri, range = row.range, text = row.text }
      table.insert(is_declaring and declarations or uses, target)
    end
  end)
  for _, target in ipairs(vim.list_slice(vim.list_extend(declarations, uses), 1, MAX_ROWS_TRIED)) do
    local lines = snapshot.lines_now(vim.uri_to_fname(target.uri))
    local found = lines and places.locate(earlier, target, lines)
    if found and found.fate == 'same' and lines[found.line] == target.text then
      return place_at(question.buffer, target.uri, lines, found.line, found.first)
    end
  end
end

---The question for the sources as they are now. In an edited line, the name may be another's.
---@param question xrefd.Question
---@param earlier? xrefd.Answer the answer that is being refreshed
---@return xrefd.Question?
function M.up_to_date(question, earlier)
  if question.query then
    return question
  end
  local lines = snapshot.lines_now(vim.uri_to_fname(question.uri))
  local found = lines and spots.follow(question.origin, lines) or { fate = 'gone' }
  local moved = found.fate ~= 'gone'
    and place_at(question.buffer, question.uri, lines, found.line, found.last)
  -- One row cannot stand in for a place that names several symbols.
  if moved and not (found.fate == 'edited' and question.symbol) then
    return moved
  end
  return earlier and untouched_use(question, earlier)
    or moved
    or question.symbol and { buffer = question.buffer, query = question.symbol }
end

return M
