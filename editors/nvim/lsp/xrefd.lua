---@type vim.lsp.Config
return {
  cmd = { 'xrefd', 'serve' },
  filetypes = { 'c', 'cpp', 'cuda', 'tablegen', 'gccmd', 'gccopt', 'gccpd' },
  -- With none of these, the server recognises a compiler's tree by its layout.
  root_markers = { '.xrefd.toml', '.git', '.hg', '.svn', '.jj' },
  -- A program that never answers would otherwise be reused even after cmd is corrected.
  reuse_client = function(client, config)
    if client.name ~= config.name or client:is_stopped() then
      return false
    elseif not client.initialized and not vim.deep_equal(client.config.cmd, config.cmd) then
      client:stop(true)
      return false
    end
    -- A file of no project may be a library's, which the server of its user answers for.
    return config.root_dir == nil or client.root_dir == config.root_dir
  end,
  capabilities = { experimental = { xrefdStatus = true } },
  handlers = {
    ['xrefd/status'] = function(_, status, context)
      require('xrefd.status').take(context.client_id, status)
    end,
  },
  -- The server decides what it offers before it can ask for settings.
  before_init = function(params, config)
    params.initializationOptions = config.init_options or vim.tbl_get(config, 'settings', 'xrefd')
  end,
}
