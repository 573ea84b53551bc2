# The stack probes that compilers call. The stepper has grown the stack already, so they need only return.
	.text
	.globl ___chkstk_ms, __chkstk, __main
___chkstk_ms:
	ret
__chkstk:
	ret

# MinGW runs constructors from here.
__main:
	ret

	.data
	.globl _fltused
_fltused:
	.long 0
