# Intel syntax in either case, switched on and off in mid-file.
	.text
	.globl main
	.intel_syntax noprefix
hash:
	push r15
	PUSH RBP
	mov rbp, rsp
	sub rsp, 0x48
	and rsp, 0xFFFFFFFFFFFFFFC0
	mov qword ptr [rsp+8*2], r12
	movups xmmword ptr [rsp+0x20], xmm0
	xor r12d, r12d
	lea r15, [rip+hash]
	call spill
	mov r12, QWORD PTR [rsp+16]
	mov rsp, rbp
	pop rbp
	pop r15
	ret
spill:
	lea rsp, [rsp-24]
	mov [rsp+8], rbx
	mov ebx, 1
	push qword ptr [rsp]
	mov rbx, 16[rsp]
	add rsp, 4*8
	ret
	.att_syntax
main:
	push %rax
	call hash
	xor %eax, %eax
	pop %rcx
	ret
