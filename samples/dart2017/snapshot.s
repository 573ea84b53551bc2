# An x86-64 image in the layout of Dart's 2017 writer: one blanket rule, no .type or .size, and an object header
# (tag, size, padding) before each function. r14 is the thread and r15 the pool of entry points; see host.c.
.text
.globl _kDartVmSnapshotInstructions
.balign 4096, 0
_kDartVmSnapshotInstructions:
.quad 0x0000000000000220
.quad 0x0000000000000000
.quad 0x0000000000000000
.quad 0x0000000000000000
.cfi_startproc
.cfi_def_cfa rbp, 0
.cfi_offset rbp, 0
.cfi_offset rip, 8
.cfi_escape 0x10, 31, 2, 0x23, 16

# Called from C with the entry, the thread and the pool; it alone keeps C's registers.
#   push %rbp; mov %rsp,%rbp; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsi,%r14;
#   mov %rdx,%r15; push %rcx; call *%rdi; pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx;
#   mov %rbp,%rsp; pop %rbp; ret
.quad 0x0000000000100619
.quad 0x0000000000000025
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_Stub_InvokeDartCode:
.Lcode0:
.quad 0x41544153e5894855
.quad 0xf689495741564155
.quad 0x4159d7ff51d78949
.quad 0x5b5c415d415e415f
.quad 0xccccccc35dec8948
.quad 0xcccccccccccccccc
.quad 0xcccccccccccccccc
.quad 0xcccccccccccccccc

# Calls the thread's C function on an aligned stack.
#   push %rbp; mov %rsp,%rbp; push %r12; and $-16,%rsp; mov %r14,%rdi; call *8(%r14); mov %rbp,%rsp;
#   pop %rbp; ret
.quad 0x0000000000100419
.quad 0x0000000000000016
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_Stub_CallToRuntime:
.Lcode1:
.quad 0x83485441e5894855
.quad 0x56ff41f7894cf0e4
.quad 0xccccc35dec894808
.quad 0xcccccccccccccccc

# No frame on the fast path.
#   mov 16(%r14),%rax; lea 16(%rax),%rbx; cmp 24(%r14),%rbx; jae 1f; mov %rbx,16(%r14); ret; 1: push %rbp;
#   mov %rsp,%rbp; push $0; call *8(%r15); pop %rax; mov %rbp,%rsp; pop %rbp; mov 16(%r14),%rax; ret
.quad 0x0000000000100619
.quad 0x0000000000000027
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_AllocationStub_Box_2:
.Lcode2:
.quad 0x10588d4810468b49
.quad 0x89490573185e3b49
.quad 0x6ae5894855c3105e
.quad 0x8948580857ff4100
.quad 0xccc310468b495dec
.quad 0xcccccccccccccccc
.quad 0xcccccccccccccccc
.quad 0xcccccccccccccccc

# No frame at all.
#   mov 8(%rsp),%rax; mov 8(%rax),%rax; ret
.quad 0x0000000000100419
.quad 0x000000000000000a
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_Box_get_value_3:
.Lcode3:
.quad 0x408b480824448b48
.quad 0xccccccccccccc308
.quad 0xcccccccccccccccc
.quad 0xcccccccccccccccc

# Arguments are pushed; the stack check's slow path lies after the last ret.
#   push %rbp; mov %rsp,%rbp; push %r12; push %r15; cmp (%r14),%rsp; jbe 3f; 1: mov 16(%rbp),%rax;
#   cmp $2,%rax; jl 2f; dec %rax; push %rax; call *32(%r15); pop %rcx; push %rax; dec %rcx; push %rcx;
#   call *32(%r15); pop %rcx; pop %rcx; add %rcx,%rax; 2: mov -16(%rbp),%r15; mov %rbp,%rsp; pop %rbp; ret;
#   3: push %rbx; call *8(%r15); pop %rbx; jmp 1b
.quad 0x0000000000100619
.quad 0x000000000000003f
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_fibonacci_4:
.Lcode4:
.quad 0x57415441e5894855
.quad 0x458b482a76263b49
.quad 0x48177c02f8834810
.quad 0x592057ff4150c8ff
.quad 0x57ff4151c9ff4850
.quad 0x8b4cc80148595920
.quad 0x53c35dec8948f07d
.quad 0xccceeb5b0857ff41

# Boxes its argument twice over, and ends in a call that does not return.
#   push %rbp; mov %rsp,%rbp; push %r12; push %r15; call *16(%r15); call *16(%r15); mov 16(%rbp),%rcx;
#   test %rcx,%rcx; js 1f; mov %rcx,8(%rax); push %rax; call *24(%r15); mov %rax,(%rsp); call *32(%r15);
#   mov -16(%rbp),%r15; mov %rbp,%rsp; pop %rbp; ret; 1: push %rcx; call *8(%r15); int3
.quad 0x0000000000100619
.quad 0x0000000000000039
.quad 0x0000000000000000
.quad 0x0000000000000000
Precompiled_main_5:
.Lcode5:
.quad 0x57415441e5894855
.quad 0x1057ff411057ff41
.quad 0x78c98548104d8b48
.quad 0xff4150084889481a
.quad 0xff41240489481857
.quad 0x8948f07d8b4c2057
.quad 0x0857ff4151c35dec
.quad 0xcccccccccccccccc
.cfi_endproc
.section .rodata
.globl _kDartVmSnapshotData
.balign 32, 0
_kDartVmSnapshotData:
.quad 0
