@ Code in the manner of Dart's ARM back end. It is position-independent, and calls the C function in r0.
@ FP stands for the frame pointer.
        .syntax unified
        .arm
        .text

@ Called from C. Dart code preserves no register but the frame pointer.
Precompiled_Stub_InvokeDartCode:
        push {FP, lr}
        add FP, sp, #0
        push {r4-r6, r8, r10}
        vpush {d8-d15}
        mov r10, r0
        bl Precompiled_main_1
        vpop {d8-d15}
        pop {r4-r6, r8, r10}
        sub sp, FP, #0
        pop {FP, lr}
        bx lr

Precompiled_main_1:
        push {r5, r6, FP, lr}
        add FP, sp, #8
        sub sp, sp, #12
        cmp sp, FP
        bls 2f
1:      str r0, [sp, #-4]!
        bl Precompiled_leaf_2
        add sp, sp, #4
        ldr r5, [FP, #-8]
        sub sp, FP, #0
        pop {FP, pc}
        bkpt #0
2:      push {r0, r1, r2}               @ the slow path
        bl Precompiled_Stub_CallToRuntime
        pop {r0, r1, r2}
        b 1b

Precompiled_leaf_2:
        ldr r0, [sp]
        tst r0, #1
        bxeq lr
        mov r0, #0
        bx lr

Precompiled_Stub_CallToRuntime:
        push {FP, lr}
        mov FP, sp
        sub sp, sp, #20
        bic sp, sp, #7
        cmp r10, #0
        blxne r10
        mov sp, FP
        pop {FP, lr}
        bx lr
