"""Mach-O for arm64 and x86-64, assembled by clang and linked by lld."""
import unittest

from harness import MACHINES, PROGRAMS, run, strip_unwind
from macho import MachOTestCase


class EitherIsa:
    def compiled(self, *flags):
        return self.compile(PROGRAMS / "frames.c", "-ffreestanding", "-fno-stack-protector", "-fno-stack-check",
                            "-fno-zero-initialized-in-bss", *flags,
                            target=self.triple, compiler="clang")

    def test_compiled(self):
        for flags in (["-O0"], ["-O2"], ["-Os", "-fomit-frame-pointer"]):
            with self.subTest(flags=flags):
                self.check_apple(strip_unwind(self.compiled(*flags)))

    def test_the_compilers_own_tables(self):
        text = self.compiled("-O2", "-fasynchronous-unwind-tables")
        self.assertTrue(self.apple_filtered(text).endswith(text), "they were not kept")
        self.check_apple(text, "--existing=replace")

    def test_hand_written(self):
        self.check_apple(self.by_hand)

    def test_exception_tables_survive(self):
        source = "void call(); int f() { try { call(); } catch (int code) { return code; } return 0; }"
        text = self.compile(self.write(source, ".cc"), "-O2", target=self.triple, compiler="clang++")
        output = self.apple_filtered(text, "--existing=replace")
        path = self.apple_link(output, "-dylib", "-undefined", "dynamic_lookup")
        self.assert_only_dwarf(path)
        frames = run("llvm-objdump-19", "--dwarf=frames", path).stdout
        self.assertIn("Personality Address", frames)
        self.assertIn("LSDA Address", frames)


class Arm64(EitherIsa, MachOTestCase):
    machine, triple = MACHINES["aarch64"], "arm64-apple-macos11"
    by_hand = """
        .section __TEXT,__text,regular,pure_instructions
        .p2align 2
        .globl _main
_main:  stp fp, lr, [sp, #-16]!     ; a comment; sub sp, sp, #16
        mov fp, sp
        bl _vectors %% bl _counts %% bl _outer %% bl "_with space" %% bl l_hidden
        adrp x0, _zero@PAGE
        ldr w0, [x0, _zero@PAGEOFF]
        ldp fp, lr, [sp], #16
        ret
_vectors:
        sub sp, sp, #32
        st1.2d { v8, v9 }, [sp]
        mov.d x9, v10[0]
        mov.16b v0, v11
        movi.2d v8, #0 %% movi.2d v9, #0 %% movi.2d v10, #0 %% movi.2d v11, #0
        mov.16b v11, v0
        mov.d v10[0], x9
        ld1.2d { v8, v9 }, [sp], #32
        ret
        .const
_zero:  .long 0
        .text
_counts:
        str x19, [sp, #-16]!
        ldr w19, Lcount
        b again
        .data_region
Lcount: .long 2
        .end_data_region
again:  subs x19, x19, #1           ; this label reaches the object file, so no region may span it
        b.ne again
.Ldone: ldr x19, [sp], #16          ; and so does this
        ret
_outer: sub sp, sp, #16
        .alt_entry _inner
_inner: add sp, sp, #16
        ret
"_with space":
        sub sp, sp, #48 %% add sp, sp, #48 %% ret
l_hidden:
        ret
"""


class X86_64(EitherIsa, MachOTestCase):
    machine, triple = MACHINES["x86_64"], "x86_64-apple-macos11"
    by_hand = """
        .text
        .globl _main
_main:  pushq %rbp                  ## a comment; pushq %rbx
        movq %rsp, %rbp
        callq _balanced; callq _counts; callq _outer; callq _leaf
        movl _zero(%rip), %eax
        popq %rbp
        retq
        .align 4
_balanced:                          ## compact unwinding would take the last state for the whole
        subq $24, %rsp
        callq _leaf
        addq $24, %rsp
        retq
        .const
_zero:  .long 0
        .text
_counts:
        pushq %rbx
        movl $2, %ebx
again:  decl %ebx
        jne again
.Ldone: popq %rbx
        retq
_outer: pushq %rax
        .alt_entry _inner
_inner: popq %rax
        retq
_leaf:  retq
"""


if __name__ == "__main__":
    unittest.main()
