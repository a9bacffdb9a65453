-- Patterns, not extensions: when one gives nil, Neovim's own detection goes on.
local patterns = {}
for _, suffix in ipairs({ 'md', 'opt', 'pd', 'def', 'inc' }) do
  patterns['.*%.' .. suffix] = function(_, buffer)
    return require('xrefd.detect').filetype(suffix, buffer)
  end
end
vim.filetype.add({ pattern = patterns })
