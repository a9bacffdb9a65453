-- An answer as a quickfix list.
local places = require('xrefd.places')
local results = require('xrefd.results')
local snapshot = require('xrefd.snapshot')

local M = {}

---@param items vim.quickfix.entry[]
---@param files xrefd.File[]
---@param answer xrefd.Answer
---@param label string
local function add_rows(items, files, answer, label)
  for _, file in ipairs(files) do
    local path = vim.uri_to_fname(file.uri)
    if #file.groups == 0 then
      table.insert(items, { filename = path, lnum = 1, text = file.path })
    end
    local now = answer.snapshot.is_stale and #file.groups > 0 and snapshot.lines_now(path)
    results.each_row({ file }, function(row, group)
      local first, last = results.match_bytes(row.text, row.range, answer.encoding)
      local target = { uri = file.uri, range = row.range, text = row.text }
      local found = now and places.locate(answer, target, now)
        or { line = row.range.start.line + 1, first = first, last = last }
      local name = results.group_name(group)
      local labels = label .. (found.fate == 'gone' and '[gone] ' or '') .. results.caveats(row)
      table.insert(items, {
        filename = path,
        lnum = found.line,
        col = found.first + 1,
        end_col = found.last + 1,
        text = ('%s: %s%s'):format(name, labels, vim.trim(row.text)),
      })
    end)
  end
end

---@param answer xrefd.Answer
function M.show(answer)
  local shown, items = results.shown(answer), {}
  for _, warning in
    ipairs(vim.list_extend(results.warnings(answer, shown), results.changes(answer)))
  do
    table.insert(items, { text = warning, valid = 0 })
  end
  for _, result in ipairs(shown) do
    if #shown > 1 then
      table.insert(items, { text = result.title, valid = 0 })
    end
    add_rows(items, result.files, answer, '')
    add_rows(items, result.undecided, answer, '[undecided] ')
  end
  local title = ('%s: %s'):format(answer.title, results.summary(shown))
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

return M
