-- An answer as the lines of the list: their text, highlights, folds and places.
local results = require('xrefd.results')

local M = {}

-- Beyond this many rows, a list of folded files is the better overview.
local MAX_UNFOLDED_ROWS = 200
-- Bytes of a line to show before the match, so that it stays on the screen.
local MAX_BEFORE_MATCH = 80
local TOP = { line = 0, character = 0 }

---@type table<xrefd.Role, string>
local ROLE_WORDS = {
  declaration = 'decl',
  definition = 'def',
  read = 'read',
  write = 'write',
  call = 'call',
  address = 'addr',
}

---@class xrefd.Target
---@field uri string
---@field range lsp.Range
---@field text? string the line as the server saw it

---@class xrefd.Line
---@field chunks [string, string?][] text and highlight group
---@field depth integer how many folds hold the line
---@field is_heading? boolean the line starts a fold
---@field is_folded? boolean
---@field target? xrefd.Target
---@field context? string the file and function of a row
---@field list? string a row's symbol and section, since several may list one place

---@param row xrefd.Row
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return [string, string?][]
local function row_chunks(row, encoding)
  local first, last = results.match_bytes(row.text, row.range, encoding)
  local before = row.text:sub(1, first):gsub('^%s+', '')
  if #before > MAX_BEFORE_MATCH then
    before = '…' .. before:sub(-MAX_BEFORE_MATCH):gsub('^[\128-\191]+', '')
  end
  return {
    { ('%5d '):format(row.range.start.line + 1), 'XrefdLineNumber' },
    {
      ('%-5s '):format(ROLE_WORDS[row.role] or ''),
      row.role == 'write' and 'XrefdWrite' or 'XrefdRole',
    },
    { results.caveats(row), 'XrefdCaveat' },
    { before },
    { row.text:sub(first + 1, last), 'XrefdMatch' },
    { (row.text:sub(last + 1):gsub('%s+$', '')) },
  }
end

---@param lines xrefd.Line[]
---@param depth integer
---@param name [string, string]
---@param count integer|string
---@param is_folded boolean
local function add_heading(lines, depth, name, count, is_folded)
  local chunks = { { ('  '):rep(depth - 1) }, name, { (' (%s)'):format(count), 'XrefdCount' } }
  table.insert(lines, { chunks = chunks, depth = depth, is_heading = true, is_folded = is_folded })
end

---@param lines xrefd.Line[]
---@param files xrefd.File[]
---@param depth integer
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@param prefix string goes before the context
---@param title string of the result
local function add_files(lines, files, depth, encoding, prefix, title)
  local is_folded = #files > 1 and results.count(files) > MAX_UNFOLDED_ROWS
  for _, file in ipairs(files) do
    if #file.groups > 0 then
      add_heading(lines, depth, { file.path, 'XrefdFile' }, results.count({ file }), is_folded)
    else
      table.insert(lines, {
        chunks = { { ('  '):rep(depth - 1) }, { file.path, 'XrefdFile' } },
        depth = depth - 1,
        target = { uri = file.uri, range = { start = TOP, ['end'] = TOP } },
        context = vim.fs.basename(file.path),
        list = title,
      })
    end
    for _, group in ipairs(file.groups) do
      local name = results.group_name(group)
      add_heading(lines, depth + 1, { name, 'XrefdGroup' }, #group.rows, false)
      for _, row in ipairs(group.rows) do
        table.insert(lines, {
          chunks = { { ('  '):rep(depth) }, unpack(row_chunks(row, encoding)) },
          depth = depth + 1,
          target = { uri = file.uri, range = row.range, text = row.text },
          context = ('%s%s › %s'):format(prefix, vim.fs.basename(file.path), name),
          list = prefix .. title,
        })
      end
    end
  end
end

---@param lines xrefd.Line[]
---@param result xrefd.Result
---@param depth integer
---@param encoding 'utf-8'|'utf-16'|'utf-32'
local function add_result(lines, result, depth, encoding)
  add_files(lines, result.files, depth, encoding, '', result.title)
  if #result.undecided > 0 then
    add_heading(lines, depth, { 'Undecided', 'XrefdCaveat' }, results.count(result.undecided), true)
    add_files(lines, result.undecided, depth + 1, encoding, 'Undecided › ', result.title)
  end
  if #result.related > 0 then
    add_heading(lines, depth, { 'Related', 'XrefdTitle' }, #result.related, true)
    for _, related in ipairs(result.related) do
      local relation = { ('  '):rep(depth) .. related.relation .. ' ', 'XrefdRole' }
      local chunks = { relation, { related.qualifiedName, 'XrefdGroup' } }
      local target = related.location or related.libraryLocation
      table.insert(lines, { chunks = chunks, depth = depth, target = target })
    end
  end
  if #(result.faces or {}) > 0 then
    add_heading(lines, depth, { 'Also', 'XrefdTitle' }, #result.faces, true)
    for _, face in ipairs(result.faces) do
      local relation = { ('  '):rep(depth) .. face.relation .. ' ', 'XrefdRole' }
      local chunks = { relation, { face.name, 'XrefdGroup' } }
      table.insert(lines, { chunks = chunks, depth = depth, target = face.location })
    end
  end
end

---@param answer xrefd.Answer
---@param shown xrefd.Result[]
---@return xrefd.Line[]
function M.lines(answer, shown)
  local title = { { answer.title, 'XrefdTitle' }, { ': ' .. results.summary(shown) } }
  local lines = { { chunks = title, depth = 0 } }
  for _, warning in ipairs(results.warnings(answer, shown)) do
    table.insert(lines, { chunks = { { warning, 'XrefdNote' } }, depth = 0 })
  end
  local is_folded = results.totals(shown).rows > MAX_UNFOLDED_ROWS
  for _, result in ipairs(shown) do
    if #shown > 1 then
      add_heading(lines, 1, { result.title, 'XrefdTitle' }, results.summary({ result }), is_folded)
    end
    add_result(lines, result, #shown > 1 and 2 or 1, answer.encoding)
  end
  return lines
end

return M
