# The same numbers serve many times, with another frame at each.
	.text
	.globl main
count:
	test %edi, %edi
	jz 2f
	push %rbx
	mov %edi, %ebx
1:	push %rbx
	jmp 1f
3:	pop %rbx
	dec %ebx
	jnz 1b
	pop %rbx
2:	xor %eax, %eax
	ret
1:	sub $16, %rsp
	jmp 10f
10:	add $16, %rsp
	jmp 3b
main:
	push %rbp
	mov $2, %ebp
1:	mov %ebp, %edi
	call count
	dec %ebp
	jns 1b
	pop %rbp
	ret
