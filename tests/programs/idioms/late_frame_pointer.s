# rbp is set up after six pushes, or to the middle of the frame; then the stack is realigned.
	.text
	.globl main
six_pushes:
	push %r15
	push %r14
	push %r13
	push %r12
	push %rbx
	push %rbp
	mov %rsp, %rbp
	sub $360, %rsp
	and $-64, %rsp
	.irp register, rbx, r12, r13, r14, r15
	mov %rsp, %\register
	.endr
	call biased
	mov %rbp, %rsp
	pop %rbp
	pop %rbx
	pop %r12
	pop %r13
	pop %r14
	pop %r15
	ret
biased:
	push %rbp
	sub $160, %rsp
	lea 128(%rsp), %rbp
	and $-32, %rsp
	xor %eax, %eax
	lea 32(%rbp), %rsp
	pop %rbp
	ret
main:
	push %rax
	call six_pushes
	pop %rcx
	ret
