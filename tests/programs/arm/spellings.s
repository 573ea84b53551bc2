@ Hand-written ARM code in the older, divided syntax, with aliases, pseudo-instructions and upper case.
        .arm
        .fpu neon
        .text
count   .req r5
frame   .req r11

leaf:   MOV PC, LR

stack_names:
        STMFD SP!, {V1-V3, SL, LR}
        mov count, #3
        sub sp, #8
        movs r4, r0
        addeqs r6, r4, #1
        ldreqb r10, [sp, #1]
        bl leaf
        add r13, r13, $8
        cmp r0, r0
        ldmeqfd sp!, {r4, count, r6, r10, pc}
        udf #0

other_directions:
        sub sp, sp, #16
        mov ip, sp
        stmib ip, {r4, r5}
        add ip, sp, #12
        stmda ip, {lr}
        mov r4, #0
        mov r5, #0
        bl leaf
        ldmed sp, {r4, r5, lr}
        add sp, sp, #16
        bx lr

singles_and_pairs:
        str lr, [sp, #-8]!
        strd r4, [sp, #-8]!
        umull r4, r5, r0, r1
        bl leaf
        ldrd r4, r5, [sp], #8
        ldr pc, [sp], #8

apcs_frame:
        mov ip, sp
        stmfd sp!, {r4, frame, ip, lr, pc}
        sub frame, ip, #4
        sub sp, sp, r0, lsl #3
        mov r4, #0
        bl leaf
        ldmea frame, {r4, frame, sp, pc}

old_calls:
        push {r4, lr}
        adr r4, leaf
        mov lr, pc
        bx r4
        adr lr, 1f
        b leaf
1:      pop {r4, pc}

pooled_sizes:
        push {r4, lr}
        ldr r4, =-70008
        add sp, sp, r4
        ldr ip, .Lsizes + 4
        sub sp, sp, ip
        bl leaf
        movw ip, #0x2e08
        movt ip, #1
        add sp, sp, ip
        ldr ip, .Lsizes
        add sp, ip
        pop {r4, pc}
.Lsizes:
        .word 2720, 10032
        .ltorg

realigns:
        push {r4, lr}
        mov ip, sp
        sub r4, sp, #64
        and r4, r4, #-32
        str ip, [r4, #8]
        mov sp, r4
        bl leaf
        ldr sp, [sp, #8]
        pop {r4, pc}

vectors:
        fstmfdx sp!, {d8-d9}
        sub sp, sp, #4
        vpush {s20-s23}
        sub sp, sp, #24
        vst1.64 {d12, d13}, [sp:64]
        vmov.i32 q4, #0
        vmov s20, s21, r0, r1
        vswp d11, d12
        vld1.32 {d13[1]}, [sp]
        vld1.64 {d12-d13}, [sp, :64]!
        add sp, sp, #8
        vpop {s20-s23}
        add sp, sp, #4
        fldmfdx sp!, {d8-d9}
        bx lr

        .globl main
main:   push {r4, lr}
        .irp name, stack_names, other_directions, singles_and_pairs, apcs_frame, old_calls, pooled_sizes, realigns, vectors
        mov r0, #2
        bl \name
        .endr
        mov r0, #0
        pop {r4, pc}
