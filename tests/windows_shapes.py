"""Win64 functions that several tests use, and a program to put them in."""
from wine import SOURCES

# `subject` is called with 0 and then with 1. `callee` scribbles over its home space, as any callee may.
CALLER = """
    .text
    .globl main, subject, callee
main:
    sub $40, %rsp
    xor %ecx, %ecx
    call subject
    mov $1, %ecx
    call subject
    xor %eax, %eax
    add $40, %rsp
    ret
callee:
    movq $0, 8(%rsp)
    movq $0, 16(%rsp)
    ret
subject:
"""


def program(body):
    return CALLER + body + "\n" + (SOURCES / "probes.s").read_text()


CRANELIFT = """
    push %rbp
    mov %rsp, %rbp
    sub $64, %rsp
    movaps %xmm6, 32(%rsp)
    movaps %xmm15, 48(%rsp)
    pxor %xmm6, %xmm6
    pxor %xmm15, %xmm15
    call callee
    movaps 32(%rsp), %xmm6
    movaps 48(%rsp), %xmm15
    mov %rbp, %rsp
    pop %rbp
    ret
"""

SWIFT = """
    test %ecx, %ecx
    jnz 1f
    ret
1:  push %rsi
    push %rdi
    xor %esi, %esi
    xor %edi, %edi
    pop %rdi
    pop %rsi
    ret
"""

ISPC = """
    push %rbp
    push %rsi
    sub $200, %rsp
    lea 128(%rsp), %rbp
    movaps %xmm7, 48(%rbp)
    and $-64, %rsp
    xor %esi, %esi
    pxor %xmm7, %xmm7
    call callee
    movaps 48(%rbp), %xmm7
    lea 72(%rbp), %rsp
    pop %rsi
    pop %rbp
    ret
"""

JUMP_PAST_A_PUSH = """
    push %rbx
    mov $2, %ebx
1:  dec %ebx
    jz 2f
    push %rax
    pop %rax
    jmp 1b
2:  pop %rbx
    ret
"""
