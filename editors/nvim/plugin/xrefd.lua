if vim.g.loaded_xrefd then
  return
end
vim.g.loaded_xrefd = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('xrefd needs Neovim 0.11 or later', vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command('Xrefd', function(call)
  require('xrefd.command').run(call.args, call.bang)
end, {
  nargs = '*',
  bang = true,
  desc = 'References grouped by function',
  complete = function(lead, line, column)
    return require('xrefd.command').complete(lead, line:sub(1, column))
  end,
})

for name, keys in pairs({
  refs = '<Cmd>Xrefd refs<CR>',
  writes = '<Cmd>Xrefd refs write<CR>',
  calls = '<Cmd>Xrefd refs call<CR>',
  quickfix = '<Cmd>Xrefd! refs<CR>',
  search = ':Xrefd search ',
  next = '<Cmd>Xrefd next<CR>',
  previous = '<Cmd>Xrefd previous<CR>',
  toggle = '<Cmd>Xrefd toggle<CR>',
  header = '<Cmd>Xrefd header<CR>',
}) do
  vim.keymap.set('n', ('<Plug>(xrefd-%s)'):format(name), keys, { desc = 'xrefd: ' .. name })
end
