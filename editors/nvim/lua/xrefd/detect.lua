-- Suffixes that compilers share with other languages are told apart by the file's text.
-- editors/vscode/src/detect.ts has the same rules.
local M = {}

local LINES_TO_READ = 500

---@param text string
---@param patterns string[]
---@return boolean
local function opens_with(text, patterns)
  return vim.iter(patterns):any(function(pattern)
    return text:find('^%s*' .. pattern) ~= nil
  end)
end

---@param text string
---@return string?
local function machine_description(text)
  local code = text:gsub('/%*.-%*/', ''):gsub(';[^\n]*', '')
  local forms = { '%(%s*define_', '%(%s*include%s+"', '%(%s*automata_option' }
  return opens_with(code, forms) and 'gccmd' or nil
end

---@param text string
---@return string?
local function options(text)
  local words = { 'Common', 'Target', 'Driver', 'Language', 'Variable', 'HeaderInclude', 'Enum' }
  local has_record = vim.iter(words):any(function(word)
    return ('\n' .. text):find('\n' .. word) ~= nil
  end)
  return (has_record or opens_with(text, { ';' })) and 'gccopt' or nil
end

---@param text string
---@return string?
local function match_patterns(text)
  return opens_with(text, { '/%*', '%(simplify', '%(match', '%(for%s' }) and 'gccpd' or nil
end

---@param text string
---@return string?
local function fragment(text)
  local starts =
    { '/[/*]', '#%s*if', '#%s*define', '#%s*include', '#%s*pragma', '[%a_][%w_]*%s*%(' }
  return opens_with(text, starts) and 'cpp' or nil
end

local RULES =
  { md = machine_description, opt = options, pd = match_patterns, def = fragment, inc = fragment }

---@param suffix string
---@param buffer? integer
---@return string?
function M.filetype(suffix, buffer)
  -- g:filetype_inc and its like are Neovim's way for the user to decide.
  if vim.g.xrefd_detect == false or vim.g.xrefd_detect == 0 or vim.g['filetype_' .. suffix] then
    return nil
  end
  if buffer and vim.api.nvim_buf_is_valid(buffer) then
    local lines = vim.api.nvim_buf_get_lines(buffer, 0, LINES_TO_READ, false)
    return RULES[suffix](table.concat(lines, '\n'))
  end
end

return M
