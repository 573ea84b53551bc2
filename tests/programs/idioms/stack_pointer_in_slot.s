# Every register is needed, so the old stack pointer waits in a slot of the realigned frame.
	.text
	.globl main
compress:
	mov %rsp, %rax
	push %rbx
	push %rbp
	push %r12
	sub $96, %rsp
	and $-64, %rsp
	mov %rax, 88(%rsp)
	xor %eax, %eax
	xor %ebx, %ebx
	xor %ebp, %ebp
	mov $2, %r12d
1:	push %rax
	call leaf
	pop %rax
	dec %r12d
	jnz 1b
	mov 88(%rsp), %rsi
	mov -24(%rsi), %r12
	mov -16(%rsi), %rbp
	mov -8(%rsi), %rbx
	lea (%rsi), %rsp
	ret
pushed:
	mov %rsp, %rcx
	and $-32, %rsp
	push %rcx
	push %rcx
	call leaf
	pop %rcx
	pop %rsp
	ret
leaf:
	xor %ecx, %ecx
	ret
main:
	push %rax
	call compress
	call pushed
	xor %eax, %eax
	pop %rcx
	ret
