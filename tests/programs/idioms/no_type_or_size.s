# No .type and no .size: only labels tell one function from the next.
	.text
	.globl main
main:
	push %rbx
	mov $5, %ebx
	call framed
	lea -11(%rax,%rbx), %eax
	pop %rbx
	ret
	.p2align 4
framed:
	sub $24, %rsp
	call leaf
	add $24, %rsp
	ret
leaf:
	mov $6, %eax
	ret
