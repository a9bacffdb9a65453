-- :checkhealth xrefd
local M = {}

local VERSION_MILLISECONDS = 10000
local TIMED_OUT = 124

---@param program string
local function check_program(program)
  local path = vim.fn.exepath(program)
  if path == '' then
    local advice = require('xrefd.server').HOW_TO_INSTALL
    return vim.health.error(('Cannot find "%s"'):format(program), advice)
  end
  local run = vim.system({ path, '--version' }, { text = true }):wait(VERSION_MILLISECONDS)
  if not run or run.code == TIMED_OUT then
    vim.health.error(('`%s --version` does not answer'):format(path))
  elseif run.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(run.stdout), path))
  else
    vim.health.error(('`%s --version` failed: %s'):format(path, vim.trim(run.stderr or '')))
  end
end

local function check_clients()
  -- vim.lsp.is_enabled came with 0.11.2.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('xrefd') then
    vim.health.warn('The server starts only on :Xrefd', "Add vim.lsp.enable('xrefd') to init.lua.")
  end
  local clients = vim.lsp.get_clients({ name = 'xrefd' })
  for _, client in ipairs(clients) do
    local root = client.root_dir or 'files outside a repository'
    vim.health.ok(('Running for %s, with %s positions'):format(root, client.offset_encoding))
  end
  if #clients == 0 then
    vim.health.info('Not running. It starts with the first C, C++ or TableGen file.')
  elseif #vim.lsp.get_clients({ name = 'clangd' }) > 0 then
    vim.health.info('clangd runs too. To avoid double answers, see :help xrefd-settings')
  end
  vim.health.info('Log: ' .. vim.lsp.log.get_filename())
end

function M.check()
  vim.health.start('xrefd')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('xrefd needs Neovim 0.11 or later')
  end
  local command = vim.lsp.config.xrefd.cmd
  if type(command) == 'table' then
    check_program(command[1])
  end
  check_clients()
end

return M
