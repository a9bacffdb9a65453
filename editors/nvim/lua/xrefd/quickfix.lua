-- An answer as a quickfix list.
local results = require('xrefd.results')

local M = {}

---@param items vim.quickfix.entry[]
---@param files xrefd.File[]
---@param encoding 'utf-8'|'utf-16'|'utf-32'
---@param label string
local function add_rows(items, files, encoding, label)
  results.each_row(files, function(row, group, file)
    local first, last = results.match_bytes(row.text, row.range, encoding)
    local name = results.group_name(group)
    table.insert(items, {
      filename = vim.uri_to_fname(file.uri),
      lnum = row.range.start.line + 1,
      col = first + 1,
      end_col = last + 1,
      text = ('%s: %s%s%s'):format(name, label, results.caveats(row), vim.trim(row.text)),
    })
  end)
end

---@param answer xrefd.Answer
function M.show(answer)
  local shown, items = results.shown(answer), {}
  for _, warning in ipairs(results.warnings(answer, shown)) do
    table.insert(items, { text = warning, valid = 0 })
  end
  for _, result in ipairs(shown) do
    if #shown > 1 then
      table.insert(items, { text = result.title, valid = 0 })
    end
    add_rows(items, result.files, answer.encoding, '')
    add_rows(items, result.undecided, answer.encoding, '[undecided] ')
  end
  local title = ('%s: %s'):format(answer.title, results.summary(shown))
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

return M
