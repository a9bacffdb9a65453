-- How much the servers have linked.
local M = {}

---@type table<integer, table<string, number>> by client, then by the root that is being linked
local shares = {}

---@param client integer
---@param status { root: string, linked: number, linking: boolean }
function M.take(client, status)
  shares[client] = shares[client] or {}
  shares[client][status.root] = status.linking and status.linked or nil
  vim.cmd.redrawstatus({ bang = true })
end

---@return string
function M.text()
  local least
  for _, client in ipairs(vim.lsp.get_clients({ name = 'xrefd' })) do
    for _, share in pairs(shares[client.id] or {}) do
      least = math.min(least or 1, share)
    end
  end
  return least and ('xrefd: linking %d%%'):format(math.floor(100 * least)) or ''
end

return M
