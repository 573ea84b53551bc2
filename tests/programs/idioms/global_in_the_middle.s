# Global labels where the frame is live: markers for a signal handler, and a tail that two functions share.
	.text
	.globl main, guarded, guarded_begin, guarded_end, shared_tail, other
	.type guarded, @function
guarded:
	push %rbx
	push %r12
	mov $1, %ebx
guarded_begin:
	mov $2, %r12d
guarded_end:
	sub $8, %rsp
shared_tail:
	xor %eax, %eax
	add $8, %rsp
	pop %r12
	pop %rbx
	ret
	.type other, @function
other:
	push %rbx
	push %r12
	push %rax
	xor %ebx, %ebx
	jmp shared_tail
main:
	push %rax
	call guarded
	call other
	pop %rcx
	ret
