-- The sources as they were at a search, and what has changed in them since.
local M = {}

-- Beyond this, a row is followed by its own line's text alone.
local MAX_BYTES = 32 * 1024 * 1024

---@class xrefd.Snapshot all tables are by path
---@field texts table<string, string|string[]>
---@field ticks table<string, integer> of the buffers that the server read
---@field stamps table<string, string|false> of the answer's files; false if there was none
---@field deleted table<string, true>
---@field is_stale? boolean

---@param path string
---@return string?
local function read(path)
  local file = io.open(path, 'rb')
  local text = file and file:read('*a')
  return file and file:close() and text or nil
end

---Without its NULs, UTF-16 has the same lines and words.
---@param text string
---@return string[]
local function split(text)
  return vim.split(text:gsub('%z', ''):gsub('\r\n?', '\n'), '\n', { plain = true })
end

---@param path string
---@return string|false
local function stamp(path)
  local stat = vim.uv.fs_stat(path)
  return stat and ('%d %d %d'):format(stat.size, stat.mtime.sec, stat.mtime.nsec) or false
end

---@param filter? fun(buffer: integer): boolean
---@return table<string, integer>
local function loaded_buffers(filter)
  local buffers = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and (not filter or filter(buffer)) then
      buffers[vim.api.nvim_buf_get_name(buffer)] = buffer
    end
  end
  return buffers
end

---@param buffer integer
---@return boolean
local function is_served(buffer)
  return #vim.lsp.get_clients({ name = 'xrefd', bufnr = buffer }) > 0
end

---@param buffer? integer
---@return boolean
local function has_unsaved_edits(buffer)
  return buffer ~= nil and vim.bo[buffer].modified
end

---From the file's buffer, or else from the disk. It opens no buffer.
---@param path string
---@return string[]? nil if it was deleted
function M.lines_now(path)
  local buffer = loaded_buffers()[path]
  if buffer then
    local is_there = stamp(path) or has_unsaved_edits(buffer)
    return is_there and vim.api.nvim_buf_get_lines(buffer, 0, -1, false) or nil
  end
  local text = read(path)
  return text and split(text)
end

---@param snapshot xrefd.Snapshot
---@param path string
---@return string[]?
function M.lines_before(snapshot, path)
  if type(snapshot.texts[path]) == 'string' then
    snapshot.texts[path] = split(snapshot.texts[path])
  end
  return snapshot.texts[path]
end

---The server answers for the buffers as they are when it is asked.
---@return xrefd.Snapshot
function M.of_buffers()
  local snapshot = { texts = {}, ticks = {}, stamps = {}, deleted = {} }
  for path, buffer in pairs(loaded_buffers(is_served)) do
    snapshot.texts[path] = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
    snapshot.ticks[path] = vim.b[buffer].changedtick
  end
  return snapshot
end

---@param snapshot xrefd.Snapshot
---@param files xrefd.File[]
function M.add_files(snapshot, files)
  local room = MAX_BYTES
  for _, file in ipairs(files) do
    local path = vim.uri_to_fname(file.uri)
    snapshot.stamps[path] = snapshot.stamps[path] or stamp(path)
    if room > 0 and #file.groups > 0 and not snapshot.texts[path] then
      snapshot.texts[path] = read(path)
      room = room - #(snapshot.texts[path] or '')
    end
  end
end

---@param snapshot xrefd.Snapshot
function M.check_buffers(snapshot)
  for path, buffer in pairs(snapshot.is_stale and {} or loaded_buffers(is_served)) do
    local tick = snapshot.ticks[path]
    if not tick then
      snapshot.is_stale = snapshot.is_stale or has_unsaved_edits(buffer)
    elseif tick ~= vim.b[buffer].changedtick then -- writing changes it too
      local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
      snapshot.is_stale = snapshot.is_stale or not vim.deep_equal(lines, snapshot.texts[path])
    end
  end
end

---@param snapshot xrefd.Snapshot
---@return boolean have_files_come_or_gone
function M.check_disk(snapshot)
  local buffers, deleted = loaded_buffers(), {}
  for path, old in pairs(snapshot.stamps) do
    local new = stamp(path)
    deleted[path] = not (new or has_unsaved_edits(buffers[path])) or nil
    -- The server read a buffer in place of its file.
    if new ~= old and not (new and snapshot.ticks[path] and buffers[path]) then
      snapshot.is_stale = true
    end
  end
  local is_changed = not vim.deep_equal(deleted, snapshot.deleted)
  snapshot.deleted = deleted
  return is_changed
end

return M
