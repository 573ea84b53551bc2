# vfork keeps its return address in a register, as the child will overwrite the stack.
	.text
	.globl main
vfork:
	pop %rdx
	mov $58, %eax
	syscall
	push %rdx
	ret
return_by_jump:
	pop %r11
	xor %eax, %eax
	jmp *%r11
main:
	push %rax
	call vfork
	test %eax, %eax
	jz 1f
	call return_by_jump
	pop %rcx
	ret
1:	xor %edi, %edi
	mov $60, %eax
	syscall
	hlt
