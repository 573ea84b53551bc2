# clone returns twice; the new thread runs on a stack of its own and has no caller.
	.text
	.globl main
spawn:
	mov %rdi, %r9
	sub $16, %rsi
	mov %rdx, (%rsi)
	mov $0x10900, %edi		# CLONE_VM | CLONE_SIGHAND | CLONE_THREAD
	mov $56, %eax
	syscall
.Leither:
	test %eax, %eax
	jnz .Lparent
.Lchild:
	xor %ebp, %ebp
	pop %rdi
	call *%r9
	xor %edi, %edi
	mov $60, %eax
	syscall
	hlt
.Lparent:
	ret
worker:
	movl $0, (%rdi)
	ret
main:
	push $1
	lea worker(%rip), %rdi
	lea stack+4096(%rip), %rsi
	mov %rsp, %rdx
	call spawn
1:	mov $24, %eax			# sched_yield
	syscall
	cmpl $0, (%rsp)
	jne 1b
	pop %rax
	ret
	.lcomm stack, 4096
