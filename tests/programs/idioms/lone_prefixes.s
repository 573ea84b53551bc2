# A prefix on a line of its own is one instruction with what follows it.
	.text
	.globl main
clear:
	push %rbx
	sub $32, %rsp
	mov %rsp, %rdi
	mov $4, %ecx
	xor %eax, %eax
	rep
	stosq
	lock
	incl (%rsp)
	lock; decl (%rsp)
	add $32, %rsp
	pop %rbx
	rep
	ret
main:
	push %rax
	call clear
	pop %rcx
	rep; ret
