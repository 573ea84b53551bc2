# `call 1f` reads the program counter; a call to a private label is a subroutine.
	.text
	.globl main
where:
	push %rbx
	call 1f
1:	pop %rbx
	call .Lhere
.Lhere:
	mov (%rsp), %rax
	add $8, %rsp
	call .Lsubroutine
	pop %rbx
	ret
.Lsubroutine:
	push %rbp
	xor %ebp, %ebp
	mov %ebp, %eax
	pop %rbp
	ret
main:
	push %rax
	call where
	pop %rcx
	ret
