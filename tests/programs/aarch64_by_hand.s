// Frames as people write them for AArch64. main calls each and returns 0.
	.text
leaf:
	add	x0, x0, #1
	ret

upper_case:
	STP	FP, LR, [SP, #-32]!
	MOV	FP, SP
	STR	X19, [SP, #16]
	MOVZ	X19, #3
1:	BL	leaf
	SUBS	X19, X19, #1
	BNE	1b
	LDR	X19, [FP, #16]
	LDP	FP, LR, [SP], #32
	RET

counter	.req	x20
top	.req	sp
keep	.req	v9
spare	.req	v0
keep_low .req	d9
named_registers:
	stp	counter, x30, [top, -32]!
	str	keep_low, [top, 16]
	mov	counter, 1
	movi	keep.16b, 1
	bl	leaf
	ldr	keep_low, [top, 16]
	mov	spare.16b, keep.16b
	movi	keep.16b, 2
	mov	keep.16b, spare.16b
	ldp	counter, x30, [top], 32
	ret
	.unreq	counter
counter	.req	x21
renamed_register:
	stp	counter, x30, [top, -32]!
	mov	counter, 1
	ldp	counter, x30, [top], 32
	ret

vector_lists:
	sub	sp, sp, #96
	mov	x9, sp
	st1	{v8.8b, v9.8b, v10.8b, v11.8b}, [x9], #32
	st1	{v12.2d-v15.2d}, [x9]
	.irp	n, 8, 9, 10, 11, 12, 13, 14, 15
	movi	v\n\().16b, #\n
	.endr
	ld1	{v8.8b-v11.8b}, [sp], #32
	mov	x10, #64
	ld1	{v12.2d, v13.2d, v14.2d, v15.2d}, [sp], x10
	ret

interleaved_lanes:
	sub	sp, sp, #32
	st4	{v8.d-v11.d}[0], [sp]
	movi	v10.16b, #1
	ld4	{v8.d-v11.d}[0], [sp], #32
	ret

whole_vectors:
	stp	q8, q9, [sp, #-32]!
	movi	v8.2d, #0
	fmov	d9, #1.0
	mov	v10.d[1], x0
	ldp	q8, q9, [sp], #32
	ret

saves_in_registers:
	fmov	d0, x19
	mov	v1.16b, v8.16b
	mov	x9, v9.d[0]
	mov	x10, x30
	mov	x19, #0
	mov	x30, #0
	movi	v8.4s, #0
	movi	v9.4s, #0
	fmov	x19, d0
	mov	v8.16b, v1.16b
	mov	v9.d[0], x9
	ret	x10

// It knows what its callee leaves alone.
parks_the_link:
	mov	x15, x30
	mov	x14, x0
	bl	leaf
	add	x0, x0, x14
	ret	x15

shadow_stack:
	sub	x18, sp, #256
	str	x30, [x18], #8
	stp	x29, x30, [sp, #-16]!
	bl	leaf
	ldp	x29, x30, [sp], #16
	ldr	x30, [x18, #-8]!
	ret

pair_through_its_base:
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	bl	leaf
	ldp	x29, x30, [x29]
	add	sp, sp, #16
	ret

	.set	FRAME, 0x12340
size_in_a_register:
	movz	x9, #FRAME & 0xffff
	movk	x9, #FRAME >> 16, lsl #16
	sub	sp, sp, x9
	str	x30, [sp]
	bl	leaf
	ldr	x30, [sp]
	mov	x9, #-0x340
	sub	sp, sp, x9
	add	sp, sp, #0x12, lsl #12
	ret

size_in_sixteens:
	mov	x15, #0x300
	sub	sp, sp, x15, lsl #4
	str	xzr, [sp]
	orr	w9, wzr, #0x3000
	add	sp, sp, x9, uxtx
	ret

probing_loop:
	sub	x9, sp, #4, lsl #12
1:	sub	sp, sp, #4096
	str	xzr, [sp]
	cmp	sp, x9
	b.ne	1b
	mov	x9, #0
	cbz	x9, 2f
	str	xzr, [sp]
2:	add	sp, sp, #4, lsl #12
	ret

realigned:
	mov	x9, sp
	sub	x10, sp, #256
	and	sp, x10, #~127
	stp	x9, x30, [sp]
	bl	leaf
	ldp	x9, x30, [sp]
	mov	sp, x9
	ret

literal_pool:
	str	x30, [sp, #-16]!
	ldr	x0, 1f
	ldr	w1, 2f
	ldr	x2, =0x123456789abcdef
	b	3f
	.balign	8
1:	.quad	0xd10043ffd10043ff // would be two of `sub sp, sp, #16`
2:	.word	0xd65f03c0         // would be `ret`
	.ltorg
3:	bl	leaf
	ldr	x30, [sp], #16
	ret

written_as_words:
	.inst	0xa9bf7bfd // stp x29, x30, [sp, #-16]!
	.inst	0xd503245f, 0xd10083ff // bti c; sub sp, sp, #32
	bl	leaf
	.word	0x910083ff // add sp, sp, #32
	.long	0xa8c17bfd // ldp x29, x30, [sp], #16
	ret

	.arch	armv8.5-a+memtag+sve+fp16
signed_return:
	paciasp
	stp	x29, x30, [sp, #-16]!
	cbz	x0, 1f
	bl	leaf
	ldp	x29, x30, [sp], #16
	retaa
1:	ldp	x29, x30, [sp], #16
	autiasp
	ret

newer_instructions:
	stp	x19, x20, [sp, #-48]!
	add	x9, sp, #16
	ldaddal	x0, x19, [x9]
	casal	x20, x0, [x9]
	fcmp	h8, h9
	ptrue	p8.b
	sdot	v0.4s, v8.16b, v9.16b
	ldp	x19, x20, [sp]
	stg	sp, [sp], #16
	st2g	sp, [sp], #32
	ret

b1:	// spelled like a register
	b	leaf

	.globl	main
main:
	stp	x29, x30, [sp, #-16]!
	.irp	name, upper_case, named_registers, renamed_register, vector_lists, interleaved_lanes, whole_vectors
	bl	\name
	.endr
	.irp	name, saves_in_registers, pair_through_its_base, size_in_a_register, size_in_sixteens, probing_loop
	bl	\name
	.endr
	.irp	name, realigned, literal_pool, written_as_words, signed_return, newer_instructions, b1
	bl	\name
	.endr
	bl	parks_the_link
	bl	shadow_stack
	mov	x0, #0
	bl	signed_return
	ldp	x29, x30, [sp], #16
	ret
