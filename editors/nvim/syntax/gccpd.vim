" GCC's match.pd
if exists('b:current_syntax') | finish | endif

syntax region gccpdComment start=+/\*+ end=+\*/+
syntax match gccpdKeyword /(\@1<=\%(simplify\|match\|for\|if\|switch\|with\|define_\w\+\)\>/
syntax match gccpdCapture /@@\?\w\+/
syntax sync ccomment gccpdComment

highlight default link gccpdComment Comment
highlight default link gccpdKeyword Keyword
highlight default link gccpdCapture Identifier
let b:current_syntax = 'gccpd'
