# Jumps through tables at one depth with different saves, and a case that does nothing but jump again.
	.text
	.globl main
select:
	push %rbx
	jmp *.Louter(,%rdi,8)
.Lsaves_r12:
	push %r12
	jmp *.Lfirst(,%rdi,8)
.Lsets_r12:
	xor %r12d, %r12d
	pop %r12
	jmp .Ldone
.Lsaves_r13:
	push %r13
	jmp *.Lsecond-8(,%rdi,8)
.Lsets_r13:
	xor %r13d, %r13d
	pop %r13
.Ldone:
	pop %rbx
	ret
main:
	push %rax
	xor %edi, %edi
	call select
	inc %edi
	call select
	xor %eax, %eax
	pop %rcx
	ret
	.section .rodata
.Louter:
	.quad .Lsaves_r12, .Lsaves_r13
.Lfirst:
	.quad .Lsets_r12
.Lsecond:
	.quad .Lsets_r13
