# Zeros that align a loop, and a constant, in the middle of a function.
	.text
	.globl main
main:
	push %rbx
	mov $2, %ebx
	jmp 1f
	.fill 5, 1, 0
2:	.long 0
1:	dec %ebx
	jnz 1b
	mov 2b(%rip), %eax
	pop %rbx
	ret
