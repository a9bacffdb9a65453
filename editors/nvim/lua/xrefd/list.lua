-- The window with the grouped list.
local layout = require('xrefd.layout')
local places = require('xrefd.places')
local preview = require('xrefd.preview')
local results = require('xrefd.results')
local walk = require('xrefd.walk')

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
local changes_namespace = vim.api.nvim_create_namespace('xrefd.changes')
local buffer = -1
local lines = {} ---@type xrefd.Line[]
local answer ---@type xrefd.Answer
local heading = '' -- in the syntax of 'winbar'
local cursor = 1 -- kept for when the window is closed
local unvisited ---@type integer? a row that took the cursor from one that is gone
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
    unvisited = nil
    enter_source_window()
    if split then
      vim.cmd(split)
    end
    places.jump(answer, target)
  end
end

local function follow_cursor()
  cursor = vim.fn.line('.')
  local target = is_previewing and target_from(cursor)
  if target then
    preview.show(answer, target, vim.api.nvim_get_current_win())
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
  local stale = answer.snapshot.is_stale and ' %#XrefdNote#[stale]%*' or ''
  return ('%s%s%%= %%<%s'):format(heading, stale, (context:gsub('%%', '%%%%')))
end

---@return integer
local function cursor_line()
  local window = list_window()
  return window and vim.api.nvim_win_get_cursor(window)[1] or cursor
end

---Replaces the lines. The cursor keeps its row if `earlier` is the answer that they were of.
---@param new xrefd.Answer
---@param earlier? xrefd.Answer
local function fill(new, earlier)
  local shown, old, from = results.shown(new), lines, cursor_line()
  local was_visited = from ~= unvisited
  lines, cursor, unvisited = layout.lines(new, shown), 1, nil
  if earlier and earlier == answer and old[from] and old[from].list then
    local target = old[from].target
    local place, is_gone = target.range.start, false
    if new ~= earlier then
      place, is_gone = places.position_now(earlier, target)
    end
    local number, is_same = walk.resume(old, from, place, lines)
    cursor, unvisited = number or 1, not (is_same and was_visited and not is_gone) and number or nil
  end
  answer = new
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
end

local function reset_view()
  local number = cursor
  reset_folds()
  vim.api.nvim_win_set_cursor(0, { number, 0 })
  vim.cmd(lines[number].is_heading and '' or 'normal! zv')
end

---Says what has changed since the search, without taking the focus.
---@param changed xrefd.Answer
---@param have_files_come_or_gone boolean
function M.show_changes(changed, have_files_come_or_gone)
  if changed ~= answer or not vim.api.nvim_buf_is_loaded(buffer) then
    return
  elseif have_files_come_or_gone then
    fill(answer, answer)
    if list_window() then
      vim.api.nvim_win_call(list_window(), reset_view)
    end
  end
  local notes = vim.tbl_map(function(note)
    return { { note, 'XrefdNote' } }
  end, results.changes(answer))
  vim.api.nvim_buf_set_extmark(buffer, changes_namespace, 0, 0, { id = 1, virt_lines = notes })
end

---@param new xrefd.Answer
---@param earlier? xrefd.Answer the same search before a refresh or a change of filter
function M.show(new, earlier)
  for group, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
  fill(new, earlier)
  M.show_changes(new, false)
  enter_window()
  reset_view()
end

---@return boolean has_list
function M.toggle()
  local window = list_window()
  if window then
    enter_source_window()
    vim.api.nvim_win_close(window, true)
  elseif vim.api.nvim_buf_is_loaded(buffer) then
    enter_window()
    reset_view()
  end
  return vim.api.nvim_buf_is_loaded(buffer)
end

---Jumps to the next or the previous row, around the ends.
---@param step 1|-1
---@return boolean has_rows
function M.move(step)
  local window, from = list_window(), cursor_line()
  if step == 1 and from == unvisited then
    from = from - 1
  end
  unvisited = nil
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
      places.jump(answer, lines[number].target)
      return true
    end
  end
  return false
end

return M
