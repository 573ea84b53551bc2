# Hand-written s390x. It has no .type or .size.
	.text
	.globl	main
main:
	STMG	14,15,112(15)		# upper case, and registers by number
	AGHI	15,-160
	brasl	14,by_number
	brasl	14,without_r15
	brasl	14,in_float_registers
	brasl	14,literal_pool
	brasl	14,conditional_returns
	brasl	14,executes
	brasl	14,table_through_r14
	brasl	14,size_in_a_pool
	lghi	2,0
	lmg	14,15,272(15)
	bcr	15,14

leaf:
	br	%r14

by_number:
	stmg	6,15,48(15)
	lgr	11,15
	lay	15,-176(15)
	std	8,160(0,15)
	lzdr	8
	adbr	0,8
	la	7,2
0:	brct	7,0b
	larl	1,leaf
	basr	14,1
	ld	8,160(,15)
	lmg	6,15,48(11)
	b	0(14)

without_r15:
	stg	%r14,112(%r15)
	slgfi	%r15,100000
	bras	%r14,leaf
	llilh	%r1,1
	oill	%r1,34464
	algr	%r15,%r1
	lg	%r14,112(%r15)
	jg	leaf

in_float_registers:
	ldgr	%f1,%r15
	ldgr	%f2,%r9
	ldr	%f4,%f9
	lghi	%r9,0
	lzdr	%f9
	nill	%r15,0xff00
	aghi	%r15,-160
	ldr	%f9,%f4
	lgdr	%r9,%f2
	lgdr	%r15,%f1
	br	%r14

literal_pool:
	stmg	%r13,%r15,104(%r15)
	bras	%r13,1f
0:	.quad	0xa7fbff60a7fbff60	# as code, it would move r15
1:	aghi	%r15,-160
	lg	%r2,0b-0b(%r13)
	basr	%r13,0
	brasl	%r14,leaf
	lmg	%r13,%r15,264(%r15)
	br	%r14

conditional_returns:
	lghi	%r2,1
	cgibe	%r2,0,0(%r14)
	ltgr	%r2,%r2
	bzr	%r14
	jz	.+2
	aghi	%r15,-8
	aghi	%r15,8
	bcr	7,%r14
	j	.+2

executes:
	aghi	%r15,-176
	lghi	%r1,7
	exrl	%r1,1f
	aghi	%r15,176
	br	%r14
1:	xc	160(1,%r15),160(%r15)

# The second case runs with r13 changed, though the first jump finds it intact.
table_through_r14:
	ldgr	%f0,%r13
	ldgr	%f2,%r14
	larl	%r1,1f
0:	la	%r14,0(%r1,0)
	lghi	%r2,0
	ogr	%r14,%r2
	br	%r14
1:	lghi	%r13,0
	larl	%r1,2f
	j	0b
2:	lgdr	%r14,%f2
	lgdr	%r13,%f0
	br	%r14

size_in_a_pool:
	stmg	%r13,%r15,104(%r15)
	larl	%r13,.Lsize
	lay	%r15,-216(%r15)
	xc	160(56,%r15),160(%r15)
	ag	%r15,0(%r13)
	lmg	%r13,%r15,104(%r15)
	br	%r14

	.section .rodata
	.align	8
.Lsize:	.quad	216
