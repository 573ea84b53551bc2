# Two labels on one entry, and an entry that falls into the next.
	.text
	.globl main, copy, move, clear, fill
	.type copy, @function
	.type move, @function
copy:
move:
	push %rbx
	mov %rdi, %rbx
	mov %rbx, %rax
	pop %rbx
	ret
	.size copy, .-copy
	.size move, .-move
clear:
	xor %edi, %edi
fill:
	push %rbp
	mov %rdi, %rbp
	call move
	pop %rbp
	ret
main:
	push %rax
	call copy
	call fill
	call clear
	pop %rcx
	ret
