# The rest of the function in split_first_half.s. Only the way out shows its frame.
	.text
	.globl second_half
second_half:
	mov %ebx, %eax
	add $16, %rsp
	pop %rbx
	ret
