# Hand-written RISC-V, for 64 bits. It has no .type or .size.
	.text
	.globl	main
main:
	ADDI	x2, x2, -16		# upper case, and registers by number
	SD	x1, 8(x2)
	call	pseudo_instructions
	call	compressed
	call	large_frame
	call	kept_in_registers
	call	s1			# a label with a register's name
	call	encoded
	li	a0, 0
	ld	ra, 8(sp)
	add	sp, sp, 16
	ret

pseudo_instructions:
	add	sp, sp, -32
	sd	s0, (sp)
	sd	ra, 8(sp)
	fsd	fs0, 16(sp)
	move	fp, sp
	andi	sp, sp, -64
	fmv.d.x	fs0, zero
	lla	a0, leaf
	jalr	a0
	jalr	ra, 0(a0)
	jalr	ra, a0, 0
	bgtu	zero, a0, 1f
	jal	leaf
	jump	1f, t1
	ebreak
1:	mv	sp, fp
	fld	fs0, 16(sp)
	ld	ra, 8(sp)
	ld	s0, (sp)
	addi	sp, sp, 32
	tail	leaf

leaf:
	jalr	zero, ra, 0

compressed:
	c.addi16sp sp, -48
	c.sdsp	s1, 8(sp)
	c.fsdsp	fs1, 16(sp)
	c.li	s1, 2
	fcvt.d.w fs1, s1
1:	c.addi	s1, -1
	c.bnez	s1, 1b
	c.fldsp	fs1, 16(sp)
	c.ldsp	s1, 8(sp)
	c.addi	sp, 16
	c.addi16sp sp, 32
	c.jr	ra

large_frame:
	li	t0, 0x12340
	sub	sp, sp, t0
	sd	ra, 0(sp)
	call	leaf
	ld	ra, 0(sp)
	lui	t0, 0x12
	addiw	t0, t0, 0x340
	add	sp, t0, sp
	jr	ra

kept_in_registers:
	mv	t2, ra
	fmv.d.x	ft0, s2
	fmv.d	ft1, fs2
	li	ra, 0
	li	s2, 0
	fmv.d.x	fs2, zero
	fmv.d	fs2, ft1
	fmv.x.d	s2, ft0
	jr	t2

s1:
	ret

encoded:
	.insn	0xff010113		# addi sp, sp, -16
	.insn	2, 0xe022		# c.sdsp s0, 0(sp)
	.insn	r 0x33, 0, 0, s0, a0, a1
	ld	s0, 0(sp)
	.insn	0x0141			# c.addi sp, 16
	ret
