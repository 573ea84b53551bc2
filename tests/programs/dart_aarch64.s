// Code in the manner of Dart's for AArch64, which the tests turn into words. x15 is the stack pointer. Each
// function is named as Dart 3 would, less any `stub `; x26 holds a C function for the image to call.
	.macro	enter
	stp	x29, x30, [x15, #-16]!
	mov	x29, x15
	.endm
	.macro	leave
	mov	x15, x29
	ldp	x29, x30, [x15], #16
	.endm

	.text
// Called from C, with that function.
InvokeDartCode:
	mov	x15, sp
	sub	sp, sp, #16, lsl #12
	enter
	stp	x19, x25, [x15, #-16]!
	str	x26, [x15, #-8]!
	mov	x26, x0
	bl	program
	sub	x15, x29, #24
	ldr	x26, [x15], #8
	ldp	x19, x25, [x15], #16
	leave
	mov	sp, x15
	mov	x0, #0
	ret

program:
	enter
	sub	x15, x15, #24
	mov	x0, #0
	bl	frame_on_the_slow_path
	mov	x0, #1
	bl	frame_on_the_slow_path
	bl	barrier_with_no_frame
	bl	calls_c
	cbz	x26, 2f
	cbnz	x26, 3f
1:	leave
	ret
2:	bl	Throw
	brk	#0
3:	bl	StackOverflowShared
	b	1b

frame_on_the_slow_path:
	cbnz	x0, 1f
	ret
1:	enter
	bl	CallToRuntime
	leave
	ret

barrier_with_no_frame:
	str	x30, [x15, #-8]!
	bl	WriteBarrierWrappers + 24
	ldr	x30, [x15], #8
	ret

WriteBarrierWrappers:
	.rept	2
	str	x30, [x15, #-8]!
	str	x1, [x15, #-8]!
	bl	CallToRuntime
	ldr	x1, [x15], #8
	ldr	x30, [x15], #8
	ret
	.endr

StackOverflowShared:
	str	x30, [x15, #-8]!
	stp	x0, x1, [x15, #-16]!
	enter
	bl	CallToRuntime
	leave
	ldp	x0, x1, [x15], #16
	add	x15, x15, #8
	ret

// A second frame, inside its own.
calls_c:
	enter
	str	x29, [x15, #-8]!
	mov	x29, x15
	and	x15, x15, #~15
	bl	CallNativeThroughSafepoint
	mov	x15, x29
	ldr	x29, [x15], #8
	leave
	ret

CallNativeThroughSafepoint:
	mov	x19, x30
	mov	x25, sp
	mov	sp, x15
	blr	x26
	mov	x15, sp
	mov	sp, x25
	ret	x19

CallToRuntime:
	enter
	and	x15, x15, #~15
	mov	x25, sp
	mov	sp, x15
	blr	x26
	mov	x15, sp
	mov	sp, x25
	leave
	ret

// It ends in a call, so that nothing but the call stands between it and the next header.
Throw:
	enter
	nop
	nop
	nop
	nop
	nop
	bl	CallToRuntime
