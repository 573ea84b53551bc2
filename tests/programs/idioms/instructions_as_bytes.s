# Instructions that an old assembler lacked, written as bytes among the mnemonics.
	.text
	.globl main
mixed:
	.byte 0xf3, 0x0f, 0x1e, 0xfa		# endbr64
	.byte 0x53, 0x41, 0x54			# push %rbx; push %r12
	mov $1, %ebx
	.byte 0x48, 0x83, 0xec			# sub $24, %rsp
	.byte 24
	.byte 102, 15, 56, 0, 193		# pshufb %xmm1, %xmm0
	.long 0x90e43145			# xor %r12d, %r12d; nop
	.byte 0x66, 0x66
	nop
	add $24, %rsp
	pop %r12
	.byte 0x5b				# pop %rbx
	.byte 0xf3, 0xc3			# rep ret
main:
	push %rax
	call mixed
	xor %eax, %eax
	pop %rcx
	.byte 0xf3, 0xc3
