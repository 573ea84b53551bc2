# Hand-written MIPS o32. It has no .type or .size.
	.text
	.globl	main
main:
	SUBU	$29, 24			# upper case, two operands, registers by number
	SW	$31, 20($29)
	li	$a0, 0
	jal	reordered
	jal	filled_slots
	jal	likely
	li	$a0, 1
	jal	likely
	jal	into_a_slot
	jal	macros
	jal	reads_its_address
	move	$v0, $zero
	lw	$ra, 20($sp)
	addu	$sp, 24
	j	$ra

leaf:
	jr	$ra

reordered:
	addiu	$sp, $sp, -24
	sw	$ra, 20($sp)
	sw	$s0, 16($sp)
	beqz	$a0, 1f
	li	$s0, 1
1:	bal	leaf
	lw	$s0, 16($sp)
	lw	$ra, 20($sp)
	addiu	$sp, $sp, 24
	jr	$ra

	.set	push
	.set	noreorder
filled_slots:
	bnez	$a0, 1f
	addiu	$sp, $sp, -24
1:	sw	$ra, 20($sp)
	bal	leaf
	sw	$s1, 16($sp)
	li	$s1, 0
	lw	$ra, 20($sp)
	b	2f
	lw	$s1, 16($sp)
	break
2:	b	leaf
	addiu	$sp, $sp, 24

# Only the path that takes the branch has a frame.
likely:
	bnel	$a0, $zero, 1f
	addiu	$sp, $sp, -8
	jr	$ra
	nop
1:	jr	$ra
	addiu	$sp, $sp, 8

into_a_slot:
	addiu	$sp, $sp, -8
	li	$t0, 2
	b	2f
	nop
1:	beqz	$t0, 3f
2:	addiu	$t0, $t0, -1
	b	1b
	nop
3:	jr	$ra
	addiu	$sp, $sp, 8

reads_its_address:
	move	$t0, $ra
	bal	1f
	nop
1:	bltzal	$zero, 2f
	nop
2:	bal	.+8
	nop
	jr	$t0
	nop
	.set	pop

macros:
	subu	$sp, 0x12340
	sd	$s2, 16($sp)
	s.d	$f20, 8($sp)
	li	$s2, 0x12345678
	la	$s3, 4($sp)
	bgeu	$s2, 100000, 1f
	li.d	$f20, 0
1:	l.d	$f20, 8($sp)
	lw	$s2, 16($sp)
	lw	$s3, 20($sp)
	addu	$sp, 0x12340
	jr	$ra
