# Entries of a fixed size, laid out by .rept and .org and reached by arithmetic; and constants among the code.
	.text
	.globl main
	.balign 16
trampolines:
	.set number, 0
	.rept 3
	push $number
	jmp common
	.set number, number + 1
	.org trampolines + 16 * number, 0xcc
	.endr
common:
	pop %rax
	ret

	.balign 8
dispatch:
	push %rbx
	sub $16, %rsp
	lea .Lcases(%rip), %rbx
	lea (%rbx,%rdi,8), %rbx
	jmp *%rbx
	.balign 8
.Lcases:
	mov %edi, %eax
	jmp .Ldone
	.org .Lcases + 8
	push %rdi
	pop %rax
	jmp .Ldone
	.org .Lcases + 16
	mov .Lconstants(%rip), %eax
.Ldone:
	add $16, %rsp
	pop %rbx
	ret
	.balign 8
.Lconstants:
	.long 2, 0x5d5c5b55, 0xc3c9c3c9

main:
	push %rbx
	mov $2, %ebx
1:	imul $16, %ebx, %eax
	lea trampolines(%rip), %rcx
	add %rcx, %rax
	call *%rax
	mov %eax, %edi
	call dispatch
	sub %ebx, %eax
	jnz 2f
	dec %ebx
	jns 1b
2:	pop %rbx
	ret
