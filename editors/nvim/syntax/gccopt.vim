" GCC's option files
if exists('b:current_syntax') | finish | endif

syntax match gccoptComment /^;.*/
syntax match gccoptProperty /\<\u\w*\ze(/

highlight default link gccoptComment Comment
highlight default link gccoptProperty Function
let b:current_syntax = 'gccopt'
