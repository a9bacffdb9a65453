---@type vim.lsp.Config
return {
  cmd = { 'xrefd', 'serve' },
  filetypes = { 'c', 'cpp', 'cuda', 'tablegen', 'gccmd', 'gccopt', 'gccpd' },
  -- With none of these, the server recognises a compiler's tree by its layout.
  root_markers = { '.xrefd.toml', '.git', '.hg', '.svn', '.jj' },
  -- The server decides what it offers before it can ask for settings.
  before_init = function(params, config)
    params.initializationOptions = config.init_options or vim.tbl_get(config, 'settings', 'xrefd')
  end,
}
