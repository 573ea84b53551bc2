# The old stack pointer waits in a scratch register while a helper, which leaves that alone, is called.
	.text
helper:
	lea 1(%rdi), %rax
	add %rax, %rax
	ret

	.globl main
main:
	mov %rsp, %r11
	and $-64, %rsp
	call helper
	xor %eax, %eax
	mov %r11, %rsp
	ret
