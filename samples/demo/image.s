# Three x86-64 functions as an image writer gives them: labels and data words, with no sizes and no unwind tables.
.text
.globl parse_request, find_route, render_page

# push %rbx; push %r12; sub $40,%rsp; mov %rdi,%rbx; call find_route; add $40,%rsp; pop %r12; pop %rbx; ret
parse_request:
.quad 0x4828ec8348544153, 0x4800000009e8fb89, 0xccc35b5c4128c483

# push %rbp; mov %rsp,%rbp; and $-32,%rsp; sub $64,%rsp; call render_page; leave; ret
find_route:
.quad 0xe0e48348e5894855, 0x000007e840ec8348, 0xccccccccccc3c900

# push %rdi; call *%rdi; pop %rdi; ret
render_page:
.quad 0xccccccc35fd7ff57

.section .note.GNU-stack, "", @progbits
