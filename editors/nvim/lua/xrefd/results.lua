-- Filtering, counting and wording of the server's results.
local M = {}

---@alias xrefd.Role 'declaration'|'definition'|'read'|'write'|'call'|'address'

---@class xrefd.Row
---@field range lsp.Range
---@field text string
---@field role? xrefd.Role
---@field certainty? 'bound'|'likely'|'undecided'
---@field viaMacro? string
---@field viaBase? string
---@field viaInstance? string
---@field how? string
---@field implicit? boolean

---@class xrefd.Group
---@field name? string
---@field kind? string
---@field rows xrefd.Row[]

---@class xrefd.File
---@field uri string
---@field path string
---@field groups xrefd.Group[] empty for a file that matches a query by its path alone

---@class xrefd.Result
---@field title string
---@field symbol? { qualifiedName: string } nil for an OpenGrok query
---@field files xrefd.File[]
---@field undecided xrefd.File[]
---@field related { relation: string, qualifiedName: string, location?: lsp.Location, libraryLocation?: lsp.Location }[]
---@field faces? { relation: string, name: string, location: lsp.Location }[]
---@field notes string[]

---@class xrefd.Filter
---@field roles xrefd.Role[] empty for all
---@field paths string[] parts of paths; `*` is a wildcard, and `-` in front leaves files out

---@class xrefd.Answer
---@field question xrefd.Question
---@field title string
---@field results xrefd.Result[]
---@field encoding 'utf-8'|'utf-16'|'utf-32'
---@field filter xrefd.Filter
---@field snapshot xrefd.Snapshot

---@type xrefd.Role[]
M.ROLES = { 'declaration', 'definition', 'read', 'write', 'call', 'address' }

---@param path string
---@param parts string[]
---@return boolean
local function keeps_path(path, parts)
  local is_wanted = nil
  for _, part in ipairs(parts) do
    local minus, text = part:match('^(%-?)(.*)')
    local pattern = vim.pesc(text:lower()):gsub('%%%*', '.*')
    local is_found = path:lower():find(pattern) ~= nil
    if minus == '' then
      is_wanted = is_wanted or is_found
    elseif is_found and text ~= '' then
      return false
    end
  end
  return is_wanted ~= false
end

---@param files xrefd.File[]
---@param filter xrefd.Filter
---@param deleted table<string, true>
---@return xrefd.File[]
local function filter_files(files, filter, deleted)
  local function keeps_row(row)
    return #filter.roles == 0 or vim.list_contains(filter.roles, row.role)
  end
  local kept = {}
  for _, file in ipairs(files) do
    local is_kept = keeps_path(file.path, filter.paths) and not deleted[vim.uri_to_fname(file.uri)]
    local groups = {}
    for _, group in ipairs(is_kept and file.groups or {}) do
      local rows = vim.tbl_filter(keeps_row, group.rows)
      if #rows > 0 then
        table.insert(groups, { name = group.name, kind = group.kind, rows = rows })
      end
    end
    if #groups > 0 or (is_kept and #file.groups == 0 and #filter.roles == 0) then
      table.insert(kept, { uri = file.uri, path = file.path, groups = groups })
    end
  end
  return kept
end

---The results that the filter lets through, without the files that were deleted since.
---@param answer xrefd.Answer
---@param filter? xrefd.Filter in place of the answer's
---@return xrefd.Result[]
function M.shown(answer, filter)
  filter = filter or answer.filter
  return vim.tbl_map(function(result)
    return vim.tbl_extend('force', result, {
      files = filter_files(result.files, filter, answer.snapshot.deleted),
      undecided = filter_files(result.undecided, filter, answer.snapshot.deleted),
    })
  end, answer.results)
end

---@param results xrefd.Result[]
---@return xrefd.File[]
function M.all_files(results)
  local files = {}
  for _, result in ipairs(results) do
    vim.list_extend(vim.list_extend(files, result.files), result.undecided)
  end
  return files
end

---What an answer is called. An OpenGrok query has a result for each tree.
---@param asked string
---@param results xrefd.Result[]
---@return string
function M.title(asked, results)
  local symbols = #vim.tbl_filter(function(result)
    return result.symbol ~= nil
  end, results)
  return symbols > 1 and ('%s (%d symbols)'):format(asked, symbols) or results[1].title
end

---@param files xrefd.File[]
---@param visit fun(row: xrefd.Row, group: xrefd.Group, file: xrefd.File)
function M.each_row(files, visit)
  for _, file in ipairs(files) do
    for _, group in ipairs(file.groups) do
      for _, row in ipairs(group.rows) do
        visit(row, group, file)
      end
    end
  end
end

---@param files xrefd.File[]
---@return integer
function M.count(files)
  local count = 0
  M.each_row(files, function()
    count = count + 1
  end)
  return count
end

---A place counts once, though each symbol of its name may list it.
---@param results xrefd.Result[]
---@return table<'rows'|'likely'|'undecided'|'files'|'by_path', integer>
function M.totals(results)
  local sets = { rows = {}, likely = {}, undecided = {}, files = {}, by_path = {} }
  local function place(row, file)
    return ('%d:%d:%s'):format(row.range.start.line, row.range.start.character, file.uri)
  end
  for _, result in ipairs(results) do
    for _, file in ipairs(result.files) do
      sets[#file.groups > 0 and 'files' or 'by_path'][file.uri] = true
    end
    M.each_row(result.files, function(row, _, file)
      local key = place(row, file)
      sets.rows[key], sets.likely[key] = true, row.certainty == 'likely' or nil
    end)
    M.each_row(result.undecided, function(row, _, file)
      sets.undecided[place(row, file)] = true
    end)
  end
  return vim.tbl_map(vim.tbl_count, sets)
end

---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

---Such as "12 references in 2 files (1 likely), 3 undecided".
---@param results xrefd.Result[]
---@return string
function M.summary(results)
  local totals = M.totals(results)
  if totals.by_path > 0 and totals.files == 0 then
    return M.counted(totals.by_path, 'file')
  end
  return ('%s in %s'):format(M.counted(totals.rows, 'reference'), M.counted(totals.files, 'file'))
    .. (totals.likely > 0 and (' (%d likely)'):format(totals.likely) or '')
    .. (totals.undecided > 0 and (', %d undecided'):format(totals.undecided) or '')
    .. (
      totals.by_path > 0 and (', %s by path alone'):format(M.counted(totals.by_path, 'file')) or ''
    )
end

---What has happened to the sources since the search.
---@param answer xrefd.Answer
---@return string[]
function M.changes(answer)
  local lines, deleted = {}, vim.tbl_count(answer.snapshot.deleted)
  if answer.snapshot.is_stale then
    table.insert(lines, 'Sources were edited since this search: refresh to see the changes')
  end
  if deleted > 0 then
    table.insert(lines, 'Left out: ' .. M.counted(deleted, 'deleted file'))
  end
  return lines
end

---Every reason why the list may not be complete: the filter, then the server's notes.
---@param answer xrefd.Answer
---@param shown xrefd.Result[]
---@return string[]
function M.warnings(answer, shown)
  local lines, terms = {}, {}
  if #answer.filter.roles > 0 then
    table.insert(terms, table.concat(answer.filter.roles, ', '))
  end
  if #answer.filter.paths > 0 then
    table.insert(terms, 'path ' .. table.concat(answer.filter.paths, ' '))
  end
  if #terms > 0 then
    local all, kept = M.totals(M.shown(answer, { roles = {}, paths = {} })), M.totals(shown)
    local total = all.rows + all.undecided + all.by_path
    local hidden = total - kept.rows - kept.undecided - kept.by_path
    local described = table.concat(terms, '; ')
    lines[1] = ('Filter (%s) hides %d of %s'):format(described, hidden, M.counted(total, 'row'))
  end
  for _, result in ipairs(answer.results) do
    for _, note in ipairs(result.notes) do
      if not vim.list_contains(lines, 'Note: ' .. note) then
        table.insert(lines, 'Note: ' .. note)
      end
    end
  end
  return lines
end

---What sets a row apart from a plain, certain use, such as "[likely] ".
---@param row xrefd.Row
---@return string
function M.caveats(row)
  return (row.certainty == 'likely' and '[likely] ' or '')
    .. (row.viaMacro and ('[via macro %s] '):format(row.viaMacro) or '')
    .. (row.viaBase and ('[via base %s] '):format(row.viaBase) or '')
    .. (row.viaInstance and ('[in %s] '):format(row.viaInstance) or '')
    .. (row.implicit and '[implicit] ' or '')
    .. (row.how and ('[%s] '):format(row.how) or '')
end

local CALLABLE = { ['function'] = true, method = true, constructor = true }

---@param group xrefd.Group
---@return string
function M.group_name(group)
  return group.name and group.name .. (CALLABLE[group.kind] and '()' or '') or '(top level)'
end

---The match's first byte and the one after its last, from 0.
---@param text string
---@param range lsp.Range
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@return integer, integer
function M.match_bytes(text, range, encoding)
  local first = vim.str_byteindex(text, encoding, range.start.character, false)
  if range['end'].line > range.start.line then
    return first, #text
  end
  return first, vim.str_byteindex(text, encoding, range['end'].character, false)
end

return M
