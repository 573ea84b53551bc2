# long twice(long (*function)(long), long x), by hand and with no unwind directives.
	.include "macros.inc"

	function twice, rbx
	mov	%rdi, %rbx
	mov	%rsi, %rdi
	call	*%rbx
	mov	%rax, %rdi
	call	*%rbx
	return rbx

	.section .note.GNU-stack, "", @progbits
