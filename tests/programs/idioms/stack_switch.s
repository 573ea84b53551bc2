# Three ways to another stack: for the length of a call, between coroutines, and for good.
	.text
	.globl main
call_on_stack:
	push %rbp
	mov %rsp, %rbp
	mov %rsi, %rsp
	call *%rdi
	leave
	ret

# Keeps this stack's pointer at (%rdi) and goes on with the stack in %rsi.
switch:
	push %rbp
	push %rbx
	mov %rsp, (%rdi)
	mov %rsi, %rsp
.Lswitched:
	pop %rbx
	pop %rbp
	ret
.Lswitch_end:

# Takes the stack pointer and the address to go on at from (%rdi).
long_jump:
	mov (%rdi), %rsp
.Ljumping:
	jmp *8(%rdi)
.Ljump_end:

leaf:
	ret

main:
	push %rbx
	lea leaf(%rip), %rdi
	lea stack+4096(%rip), %rsi
	call call_on_stack
	lea context(%rip), %rdi
	lea -24(%rsp), %rsi		# where `switch` will have left its own registers
	call switch
	lea 1f(%rip), %rax
	mov %rsp, (%rdi)
	mov %rax, 8(%rdi)
	call long_jump
1:	xor %eax, %eax
	pop %rbx
	ret
	.lcomm stack, 4096
	.lcomm context, 16
