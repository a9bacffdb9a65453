" GCC's machine descriptions
if exists('b:current_syntax') | finish | endif

syntax match gccmdComment /;.*/
syntax region gccmdComment start=+/\*+ end=+\*/+
syntax region gccmdString start=/"/ skip=/\\./ end=/"/
syntax region gccmdCode start=/{/ end=/}/ contains=gccmdCode,gccmdString
syntax match gccmdOperator /(\@1<=\l\w*/
syntax match gccmdKeyword /(\@1<=\%(define_\w\+\|include\>\)/
syntax sync match gccmdSync grouphere NONE /^(define_/

highlight default link gccmdComment Comment
highlight default link gccmdString String
highlight default link gccmdOperator Function
highlight default link gccmdKeyword Keyword
let b:current_syntax = 'gccmd'
