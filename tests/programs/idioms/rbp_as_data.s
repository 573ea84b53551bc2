# rbp is one more register: a number, or a pointer that walks over a buffer on the stack.
	.text
	.globl main
multiply:
	push %rbp
	mov %rdi, %rbp
	imul %rbp, %rbp
	mov %rbp, %rax
	pop %rbp
	ret
walk:
	push %rbp
	mov %rsp, %rbp
	sub $32, %rsp
1:	sub $8, %rbp
	movq $0, (%rbp)
	call multiply
	cmp %rsp, %rbp
	jne 1b
	add $32, %rsp
	pop %rbp
	ret
main:
	push %rax
	xor %edi, %edi
	call walk
	pop %rcx
	ret
