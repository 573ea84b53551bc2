# Code in the manner of Dart's MIPS back end. It is position-independent, and calls the C function in $a0.
	.set	noreorder
	.text

# Called from C. Dart code preserves no register but $fp.
Precompiled_Stub_InvokeDartCode:
	addiu	$sp, $sp, -16
	sw	$ra, 12($sp)
	sw	$fp, 8($sp)
	addiu	$fp, $sp, 8
	sw	$s0, 4($sp)
	sw	$s7, 0($sp)
	bal	Precompiled_main_1
	move	$s0, $a0
	lw	$s7, 0($sp)
	lw	$s0, 4($sp)
	move	$sp, $fp
	lw	$ra, 4($sp)
	lw	$fp, 0($sp)
	jr	$ra
	addiu	$sp, $sp, 8

Precompiled_main_1:
	addiu	$sp, $sp, -16
	sw	$ra, 12($sp)
	sw	$fp, 8($sp)
	sw	$s7, 0($sp)
	addiu	$fp, $sp, 8
	b	2f
	li	$s7, 1
1:	addiu	$sp, $fp, -8
	lw	$ra, 12($sp)
	lw	$fp, 8($sp)
	jr	$ra
	addiu	$sp, $sp, 16
2:	addiu	$sp, $sp, -4			# the slow path, with an argument on the stack
	bal	Precompiled_leaf_2
	sw	$s7, 0($sp)
	bal	Precompiled_Stub_CallToRuntime
	nop
	b	1b
	addiu	$sp, $sp, 4

Precompiled_leaf_2:
	jr	$ra
	lw	$s7, 0($sp)

Precompiled_Stub_CallToRuntime:
	addiu	$sp, $sp, -8
	sw	$ra, 4($sp)
	sw	$fp, 0($sp)
	move	$fp, $sp
	addiu	$sp, $sp, -16
	li	$t0, -8
	and	$sp, $sp, $t0
	move	$t9, $s0
	jalr	$t9
	nop
	move	$sp, $fp
	lw	$ra, 4($sp)
	lw	$fp, 0($sp)
	jr	$ra
	addiu	$sp, $sp, 8
