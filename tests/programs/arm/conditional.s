@ Conditional execution. It assembles as ARM and as Thumb; main takes each function both ways.
        .syntax unified
        .text

        .macro function name
        .type \name, %function
\name:
        .endm

function leaf
        bx lr

function returns_early
        push {r4, lr}
        cmp r0, #0
        it eq
        popeq {r4, pc}
        mov r4, #1
        bl leaf
        pop {r4, pc}

function saves_late
        cmp r0, #0
        itt eq
        moveq r0, #1
        bxeq lr
        push {r4, lr}
        bl leaf
        pop {r4, pc}

@ At the second instruction of each of these runs, the frame depends on the flags.
function frees_then_returns
        push {r4, lr}
        sub sp, sp, #8
        cmp r0, #0
        itt eq
        addeq sp, sp, #8
.Lfreed:
        popeq {r4, pc}
.Lkept: mov r4, #1
        bl leaf
        add sp, sp, #8
        pop {r4, pc}

function pops_then_jumps
        push {r4, lr}
        mov r4, #1
        cmp r0, #0
        itt ne
        popne {r4, lr}
.Lpopped:
        bne leaf
.Lpushed:
        bl leaf
        pop {r4, pc}

@ With a frame pointer it does not.
function frees_under_frame_pointer
        push {r7, lr}
        mov r7, sp
        sub sp, sp, #16
        cmp r0, #0
        itt ne
        movne sp, r7
        popne {r7, pc}
        bl leaf
        mov sp, r7
        pop {r7, pc}

function pushes_either
        push {r4, lr}
        cmp r0, #0
        ite eq
        streq r0, [sp, #-8]!
.Lone_way:
        strne r1, [sp, #-8]!
.Lboth_ways:
        bl leaf
        add sp, sp, #8
        pop {r4, pc}

function calls_sometimes
        push {r4, lr}
        cmp r0, #0
        it ne
        blne leaf
        pop {r4, pc}

        .globl main
function main
        push {r4, lr}
        .irp name, returns_early, saves_late, frees_then_returns, pops_then_jumps, frees_under_frame_pointer, pushes_either, calls_sometimes
        .irp argument, 0, 1
        mov r0, #\argument
        bl \name
        .endr
        .endr
        mov r0, #0
        pop {r4, pc}
