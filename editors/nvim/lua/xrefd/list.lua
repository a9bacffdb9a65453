-- The window with the grouped list.
local layout = require('xrefd.layout')
local places = require('xrefd.places')
local preview = require('xrefd.preview')
local results = require('xrefd.results')

local M = {}

local HIGHLIGHTS = {
  XrefdTitle = 'Title',
  XrefdNote = 'DiagnosticWarn',
  XrefdFile = 'Directory',
  XrefdGroup = 'Function',
  XrefdCount = 'Comment',
  XrefdLineNumber = 'LineNr',
  XrefdRole = 'Comment',
  XrefdWrite = 'DiagnosticError',
  XrefdCaveat = 'DiagnosticWarn',
  XrefdMatch = 'Search',
}
local SHARE_OF_SCREEN = 0.4

local namespace = vim.api.nvim_create_namespace('xrefd.list')
local buffer = -1
local lines = {} ---@type xrefd.Line[]
local encoding = 'utf-16' ---@type 'utf-8'|'utf-16'|'utf-32'
local heading = '' -- in the syntax of 'winbar'
local cursor = 1 -- kept for when the window is closed
local is_previewing = false

---@return integer?
local function list_window()
  local window = vim.fn.bufwinid(buffer)
  return window ~= -1 and window or nil
end

---The target of the line, or for a heading that of the first row under it.
---@param number integer
---@return xrefd.Target?
local function target_from(number)
  while lines[number] and lines[number].is_heading do
    number = number + 1
  end
  return lines[number] and lines[number].target
end

local function enter_source_window()
  local candidates = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr('#')) }
  for _, window in ipairs(vim.list_extend(candidates, vim.api.nvim_tabpage_list_wins(0))) do
    local is_plain = window ~= 0 and vim.bo[vim.api.nvim_win_get_buf(window)].buftype == ''
    if is_plain and not vim.wo[window].winfixbuf then
      return vim.api.nvim_set_current_win(window)
    end
  end
  vim.cmd('topleft new')
end

---@param split? 'split'|'vsplit'
local function jump(split)
  local target = target_from(vim.fn.line('.'))
  if target then
    enter_source_window()
    if split then
      vim.cmd(split)
    end
    places.jump(target, encoding)
  end
end

local function follow_cursor()
  cursor = vim.fn.line('.')
  local target = is_previewing and target_from(cursor)
  if target then
    preview.show(target, encoding, vim.api.nvim_get_current_win())
  else
    preview.close()
  end
end

local function toggle_fold()
  if vim.fn.foldlevel('.') > 0 then
    vim.cmd('normal! za')
  end
end

local function choose()
  if lines[vim.fn.line('.')].is_heading or vim.fn.foldclosed('.') ~= -1 then
    toggle_fold()
  else
    jump()
  end
end

local function show_source()
  local window = vim.api.nvim_get_current_win()
  jump()
  vim.api.nvim_set_current_win(window)
end

local function toggle_preview()
  is_previewing = not is_previewing
  follow_cursor()
end

---@type [string, string|function, string][]
local KEYS = {
  { '<CR>', choose, 'Jump to the row, or fold the heading' },
  { '<2-LeftMouse>', choose, 'Jump to the row, or fold the heading' },
  { '<Tab>', toggle_fold, 'Fold or unfold' },
  { 'o', show_source, 'Show the row and stay in the list' },
  {
    '<C-s>',
    function()
      jump('split')
    end,
    'Jump in a split',
  },
  {
    '<C-v>',
    function()
      jump('vsplit')
    end,
    'Jump in a vertical split',
  },
  { 'p', toggle_preview, 'Preview on or off' },
  { 'r', ':Xrefd roles ', 'Filter by role' },
  { 'f', ':Xrefd paths ', 'Filter by path' },
  { 'R', '<Cmd>Xrefd refresh<CR>', 'Search again' },
  { 'Q', '<Cmd>Xrefd quickfix<CR>', 'Fill the quickfix list' },
  { 'q', '<Cmd>Xrefd toggle<CR>', 'Close' },
  { 'g?', '<Cmd>help xrefd-list<CR>', 'Help' },
}

local function create_buffer()
  buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, 'xrefd://references')
  vim.bo[buffer].undolevels = -1
  for _, key in ipairs(KEYS) do
    vim.keymap.set('n', key[1], key[2], { buffer = buffer, nowait = true, desc = key[3] })
  end
  vim.api.nvim_create_autocmd('CursorMoved', { buffer = buffer, callback = follow_cursor })
  vim.api.nvim_create_autocmd(
    { 'WinLeave', 'BufWinLeave' },
    { buffer = buffer, callback = preview.close }
  )
  vim.bo[buffer].filetype = 'xrefd'
end

local function fill_buffer()
  local texts, marks = {}, {}
  for number, line in ipairs(lines) do
    local text = ''
    for _, chunk in ipairs(line.chunks) do
      if chunk[2] and chunk[1] ~= '' then
        table.insert(
          marks,
          { number - 1, #text, { end_col = #text + #chunk[1], hl_group = chunk[2] } }
        )
      end
      text = text .. chunk[1]
    end
    texts[number] = text:gsub('%c', ' ')
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, texts)
  vim.bo[buffer].modifiable = false
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, unpack(mark))
  end
end

local function reset_folds()
  vim.cmd('normal! zX')
  -- From the bottom, so that inner folds close before the outer ones hide them.
  for number = #lines, 1, -1 do
    if lines[number].is_folded and lines[number + 1] and lines[number + 1].depth > 0 then
      vim.cmd(number .. 'foldclose')
    end
  end
end

local function enter_window()
  local window = list_window()
  if window then
    return vim.api.nvim_set_current_win(window)
  end
  local height = math.max(math.floor(vim.o.lines * SHARE_OF_SCREEN), 5)
  window = vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1, height = height })
  for name, value in pairs({
    cursorline = true,
    fillchars = 'fold: ',
    foldcolumn = '0',
    foldenable = true,
    foldexpr = "v:lua.require'xrefd.list'.fold_level(v:lnum)",
    foldlevel = 99,
    foldmethod = 'expr',
    foldminlines = 0,
    foldtext = '',
    list = false,
    number = false,
    relativenumber = false,
    signcolumn = 'no',
    spell = false,
    statuscolumn = "%{v:lua.require'xrefd.list'.fold_sign(v:lnum)}",
    winbar = "%{%v:lua.require'xrefd.list'.winbar()%}",
    winfixbuf = true,
    winfixheight = true,
    winhighlight = 'Folded:Normal',
    wrap = false,
  }) do
    vim.wo[window][0][name] = value
  end
end

---@param number integer
---@return string|integer
function M.fold_level(number)
  local line = lines[number] or { depth = 0 }
  return line.is_heading and '>' .. line.depth or line.depth
end

---@param number integer
---@return string
function M.fold_sign(number)
  if not (lines[number] and lines[number].is_heading) then
    return '  '
  end
  return vim.fn.foldclosed(number) == -1 and '▾ ' or '▸ '
end

---Once the list's own heading has scrolled away, this still says what is shown and what is not.
---@return string
function M.winbar()
  local context = (lines[vim.fn.line('.')] or {}).context or 'g? for help'
  return ('%s%%= %%<%s'):format(heading, (context:gsub('%%', '%%%%')))
end

---@param answer xrefd.Answer
function M.show(answer)
  for group, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
  local shown = results.shown(answer)
  lines, encoding, cursor = layout.lines(answer, shown), answer.encoding, 1
  heading = (answer.title .. ': ' .. results.summary(shown)):gsub('%%', '%%%%')
  for _, warning in ipairs(results.warnings(answer, shown)) do
    local word = vim.startswith(warning, 'Filter') and 'filtered' or 'see notes'
    if not heading:find(('[%s]'):format(word), 1, true) then
      heading = ('%s %%#XrefdNote#[%s]%%*'):format(heading, word)
    end
  end
  if not vim.api.nvim_buf_is_loaded(buffer) then
    pcall(vim.api.nvim_buf_delete, buffer, { force = true }) -- :bdelete leaves the name taken
    create_buffer()
  end
  fill_buffer()
  enter_window()
  reset_folds()
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
end

---@return boolean has_list
function M.toggle()
  local window = list_window()
  if window then
    enter_source_window()
    vim.api.nvim_win_close(window, true)
  elseif vim.api.nvim_buf_is_loaded(buffer) then
    enter_window()
    reset_folds()
    vim.api.nvim_win_set_cursor(0, { cursor, 0 })
    vim.cmd(lines[cursor].is_heading and '' or 'normal! zv')
  end
  return vim.api.nvim_buf_is_loaded(buffer)
end

---Jumps to the next or the previous row, around the ends.
---@param step 1|-1
---@return boolean has_rows
function M.move(step)
  local window = list_window()
  local from = window and vim.api.nvim_win_get_cursor(window)[1] or cursor
  for distance = 1, #lines do
    local number = (from - 1 + step * distance) % #lines + 1
    if lines[number].context then
      cursor = number
      if window then
        vim.api.nvim_win_call(window, function()
          vim.cmd(('normal! %dGzv'):format(number))
        end)
      end
      enter_source_window()
      places.jump(lines[number].target, encoding)
      return true
    end
  end
  return false
end

return M
