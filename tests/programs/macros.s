# Every feature of the macro language, each with a rule inside it. main returns 0.
.macro function name:req, alignment=4
	.globl \name
	.p2align \alignment
\name\():
.endm

.macro save first, rest:vararg
	push %\first
	.ifnb \rest
	save \rest
	.endif
.endm

.macro restore first rest:vararg
	.ifnb \rest
	restore \rest
	.endif
	pop %\first
.endm

.macro count_down times
	mov $\times, %ecx
.Lloop\@:
	dec %ecx
	jnz .Lloop\@
.endm

.macro count_with_frame times
	push %rbx
.Lframed\@: count_down \times
	pop %rbx
.endm

.macro room bytes
	.if \bytes == 0
	.exitm
	.endif
	sub $\bytes, %rsp
	nop
.endm

.macro define_pair name, bytes
	.macro open_\name
	sub $\bytes, %rsp   # a comment's apostrophe
	nop
	.endm
	.macro close_\name
	nop
	add $\bytes, %rsp
	.endm
.endm

	.text
function parameters
	save rbx, rbp, r12
	count_down 2
	count_with_frame times=3
	count_down 2
	count_with_frame 1
	room 0
	ROOM (4 + 4) + 8
	add $16, %rsp
	restore rbx rbp r12
	ret

function nested, 3
	define_pair small, 8
	open_small
	close_small
	.purgem open_small
	.macro open_small
	push %rbx; push %rbx; pop %rbx
	.endm
	open_small
	close_small
	ret

function repeated
	.set depth, 0
	.rept 3
	push %rax
	depth = depth + 8
	.endr
	.irp register, r13, r14
	push %\register
	.irpc digit, 12
	sub $8*\digit, %rsp
	.endr
	add $24, %rsp
	.endr
	.irp register r14 r13; pop %\register; .endr
	.rept 0
	push %rax
	.endr
	add $depth, %rsp
	ret

	.equ WIDE, 2
function conditional
	.if WIDE > 2
	push %rax
	.elseif WIDE == 2 && !(WIDE & 1)
	push %rbx
	.ifdef absent
	push %rax
	.if 1
	.else
	push %rax
	.endif
	.endif
	.else
	push %rax
	.endif
	.ifc a,a; push %rbp; .endif
	.ifnc a,a; push %rax; .endif
	.ifeqs "x y", "x y"; pop %rbp; .endif
	.iflt 1 | 2 + 1 - 4; push %rax; .endif
	.ifndef absent; pop %rbx; .endif
	.if . - conditional > 100
	.error "too long"
	.endif
	sub $LATER, %rsp
	add $LATER - 8, %rsp
	pop %rax
	ret
	LATER = EVEN_LATER + 8
	EVEN_LATER = 'A' - 49

	.struct 0
first_field: .quad 0
second_field: .space 16
frame_size:
	.text
	scratch = %r15

	.altmacro
.macro alternate bytes, register
	LOCAL skip
	push register
	sub $0+bytes, %rsp
	jmp skip
skip:	add $0+bytes, %rsp
	pop register
.endm
alternates:
	alternate %WIDE*8, <%rbx>
	alternate %frame_size, scratch
	.noaltmacro
	ret

function main
	push %rax /* a comment; inside */ ; call parameters
	call nested; call repeated
	push /* one */ %rax /* over
	two lines */ pop %rax
	call conditional
/ a comment to the end of the line
	call alternates
	pop %rcx; xor %eax, %eax
	RET
