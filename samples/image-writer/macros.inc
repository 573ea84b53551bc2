	.macro function name, saved
	.text
	.globl	\name
\name:	push	%\saved
	.endm

	.macro return saved
	pop	%\saved
	ret
	.endm
