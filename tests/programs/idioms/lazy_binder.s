# A lazy binder is entered with two words from the PLT above its return address, and leaves by a jump.
	.text
	.globl main
main:
	push %rbx
	call .Lstub
	pop %rbx
	ret

	.type entry, @function
entry:
.Lstub:
	push $1
	push $2
	lea binder(%rip), %r11
	jmp *%r11

	.globl binder
binder:
	push %rbx
	mov %rsp, %rbx
	and $-64, %rsp
	call look_up
	mov %rbx, %rsp
	mov (%rsp), %rbx
	add $24, %rsp
	jmp *%rax

look_up:
	lea bound(%rip), %rax
	ret

	.globl bound
bound:
	xor %eax, %eax
	ret
