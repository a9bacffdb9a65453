-- The arguments of :Xrefd.
local ROLES = require('xrefd.results').ROLES
local xrefd = require('xrefd')

local M = {}

---@param message string
local function refuse(message)
  vim.notify('xrefd: ' .. message, vim.log.levels.ERROR)
end

---@param text string
---@return string[]
local function words(text)
  return vim.split(text, '%s+', { trimempty = true })
end

---@param text string
---@param act fun(roles: xrefd.Role[])
local function with_roles(text, act)
  local roles = words(text)
  for _, role in ipairs(roles) do
    if not vim.list_contains(ROLES, role) then
      return refuse(('no role "%s"; the roles are %s'):format(role, table.concat(ROLES, ', ')))
    end
  end
  act(roles)
end

---@param text string a depth and roles, in any order
---@param wide boolean
---@param act fun(options: xrefd.CallOptions)
local function with_call_options(text, wide, act)
  with_roles((text:gsub('%d+', '')), function(roles)
    act({ roles = roles, depth = tonumber(text:match('%d+') or ''), wide = wide })
  end)
end

---@param file string
local function impact(file)
  local path = vim.fs.normalize(file)
  if file ~= '' and vim.fn.filereadable(path) == 0 then
    return refuse(('cannot read "%s"'):format(file))
  end
  xrefd.impact(file == '' and vim.api.nvim_buf_get_lines(0, 0, -1, false) or vim.fn.readfile(path))
end

---@type table<string, fun(rest: string, bang: boolean)>
local SUBCOMMANDS = {
  refs = function(rest, bang)
    with_roles(rest, function(roles)
      xrefd.refs({ roles = roles, quickfix = bang })
    end)
  end,
  search = function(rest, bang)
    local query = rest ~= '' and rest or vim.fn.expand('<cword>')
    if query == '' then
      return refuse('search needs a name or a query')
    end
    xrefd.search(query, { quickfix = bang })
  end,
  roles = function(rest)
    with_roles(rest, function(roles)
      xrefd.filter({ roles = roles })
    end)
  end,
  paths = function(rest)
    xrefd.filter({ paths = words(rest) })
  end,
  callers = function(rest, bang)
    with_call_options(rest, bang, xrefd.callers)
  end,
  callees = function(rest, bang)
    with_call_options(rest, bang, xrefd.callees)
  end,
  chains = function(rest, bang)
    local to, others = rest:match('^(%S*)(.*)')
    if to == '' then
      return refuse('chains needs the name of a symbol to lead to')
    end
    with_call_options(others, bang, function(options)
      xrefd.chains(to, options)
    end)
  end,
  impact = impact,
  unused = function(rest)
    xrefd.unused(rest == '' and { vim.fn.expand('%') } or words(rest))
  end,
  cancel = xrefd.cancel,
  header = xrefd.header,
  history = xrefd.history,
  next = xrefd.next,
  previous = xrefd.previous,
  quickfix = xrefd.quickfix,
  refresh = xrefd.refresh,
  toggle = xrefd.toggle,
}

local NAMES = vim.tbl_keys(SUBCOMMANDS)
table.sort(NAMES)

local ARGUMENTS = {
  callers = ROLES,
  chains = ROLES,
  refs = ROLES,
  roles = ROLES,
  search = { 'defs:', 'refs:', 'full:', 'path:', 'type:' },
}

---@param arguments string
---@param bang boolean
function M.run(arguments, bang)
  local name, rest = vim.trim(arguments):match('^(%S*)%s*(.*)')
  local run = SUBCOMMANDS[name == '' and 'refs' or name]
  if not run then
    return refuse(('no command "%s"; try %s'):format(name, table.concat(NAMES, ', ')))
  end
  run(rest, bang)
end

---@param lead string the word being typed
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match('X%a*!?%s+(%S+)%s')
  if name == 'impact' or name == 'unused' then
    return vim.fn.getcompletion(lead, 'file')
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, name and (ARGUMENTS[name] or {}) or NAMES)
end

return M
