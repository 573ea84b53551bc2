# A function that goes on, with its frame live, in split_second_half.s.
	.text
	.globl main
first_half:
	push %rbx
	sub $16, %rsp
	xor %ebx, %ebx
	jmp second_half
main:
	push %rax
	call first_half
	pop %rcx
	ret
