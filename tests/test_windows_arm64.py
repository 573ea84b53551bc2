"""Windows on ARM64. No Windows runs here, so the tables are decoded, and then either compared with clang's own or
restated as DWARF for the same code on Linux, where the stepper holds them against what really happens."""
import itertools
import re

from arm64_tables import LEAF, frames
from harness import MACHINES, PROGRAMS, Elf, TestCase, as_words, run, step, strip_unwind

MSVC = "aarch64-pc-windows-msvc"
MINGW = "aarch64-w64-mingw32"
LINUX = MACHINES["aarch64"]

CALLER = """
    .text
    .globl main, subject, callee
main:
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    mov x0, #0
    bl subject
    mov x0, #1
    bl subject
    mov x0, #0
    ldp x29, x30, [sp], #16
    ret
callee:
    ret
subject:
"""


class Arm64(TestCase):
    machine = LINUX

    def tables(self, text, *options, target=MSVC, warnings=()):
        output = self.filtered(text, *options, target=target, assembler="clang", warnings=warnings)
        return output, frames(self.assemble(output, target=target, assembler="clang"))

    def assert_runs_exactly(self, program, address, found):
        """`found` has the frames of the program's code from `address` on."""
        text = Elf(program.path).section(".text")
        lines = [".text"]
        offsets = range(0, text.address + text.size - address, 4)
        for frame, run_of in itertools.groupby(offsets, lambda offset: found.get(offset, LEAF)):
            lines += [".cfi_startproc", f".cfi_def_cfa {frame.base}, {frame.offset}"]
            lines += [f".cfi_offset {name}, {offset}" for name, offset in frame.saves]
            lines += [f".skip {4 * len(list(run_of))}", ".cfi_endproc"]
        tables = self.new_path()
        run(f"{LINUX.prefix}-ld", "-e0", f"-Ttext={address:#x}", self.assemble("\n".join(lines) + "\n"), "-o", tables)
        self.assert_exact(step(program, tables=tables))

    def check_as_words(self, program):
        words, address = as_words(program)
        self.assert_runs_exactly(program, address, self.tables(words)[1])


class AgainstClang(Arm64):
    def compare(self, source, *flags):
        own = self.compile(source, *flags, target=MSVC, compiler="clang")
        expected = frames(self.assemble(own, target=MSVC, assembler="clang"))
        self.assertGreater(len(set(expected.values())), 3)
        output, found = self.tables(own, "--existing=replace", target=MSVC)
        self.assertEqual({offset: (frame, expected.get(offset)) for offset, frame in found.items()
                          if frame != expected.get(offset)}, {})
        self.assertEqual(found.keys(), expected.keys())
        self.assertNotIn(".pdata", output, "directives suffice for compiled code")
        return own

    def test_compiled_code(self):
        for flags in ("-O0", "-O2", "-Os", "-O2 -fno-omit-frame-pointer", "-O2 -mbranch-protection=pac-ret"):
            with self.subTest(flags):
                own = self.compare(PROGRAMS / "frames.c", *flags.split())
                self.assertEqual(self.tables(strip_unwind(own))[1], self.tables(own, "--existing=replace")[1])

    def test_handlers_survive(self):
        def listing(text):
            path = self.new_path(".dll")
            run("lld-link-19", "/dll", "/noentry", "/force:unresolved", f"/out:{path}",
                self.assemble(text, target=MINGW, assembler="clang"))
            return run("llvm-readobj-19", "--unwind", path).stdout.split("UnwindInformation")[1]

        own = self.compile(PROGRAMS / "windows" / "catcher.cc", "-O2", target=MINGW, compiler="clang")
        spoiled = re.sub(r"\.seh_(save|set|add)_.*", ".seh_nop", own)
        self.assertIn("Routine:", listing(own))
        self.assertEqual(listing(self.inject(spoiled, "--existing=replace", target=MINGW)), listing(own))


class Stepped(Arm64):
    def check_shape(self, body, as_data):
        text = CALLER + body + "\n"
        output, found = self.tables(text)
        self.assertEqual(".pdata" in output, as_data, output)
        program = self.link(text)
        address = next(symbol.value for symbol in Elf(program.path).code_symbols() if symbol.name == "main")
        self.assert_runs_exactly(program, address, found)
        self.check_as_words(program)

    def test_code_compiled_for_another_system(self):
        for compiler, level in (("gcc", "-O2"), ("clang", "-O2")):
            with self.subTest(compiler):
                self.check_as_words(self.link(self.compile(PROGRAMS / "frames.c", level, compiler=compiler)))

    def test_every_kind_of_save(self):
        self.check_shape("""
            stp x19, x20, [sp, #-96]!; stp x21, x30, [sp, #16]; str x23, [sp, #32]; stp d8, d9, [sp, #48]
            str d10, [sp, #-16]!; stp d12, d13, [sp, #-16]!; sub sp, sp, #8192
            mov x19, #0; mov x21, #0; mov x23, #0; movi d9, #0; movi d10, #0; movi d13, #0; bl callee
            add sp, sp, #8192; ldp d12, d13, [sp], #16; ldr d10, [sp], #16
            ldp d8, d9, [sp, #48]; ldr x23, [sp, #32]; ldp x21, x30, [sp, #16]; ldp x19, x20, [sp], #96; ret""", False)

    def test_exits_with_no_frame(self):
        self.check_shape("""
            cbz x0, 1f; str x30, [sp, #-16]!; bl callee; ldr x30, [sp], #16; b callee
        1:  mov x0, #3; ret""", False)

    def test_saves_after_the_frame_pointer_and_then_alloca(self):
        self.check_shape("""
            stp x29, x30, [sp, #-32]!; mov x29, sp; str x19, [sp, #16]; lsl x19, x0, #4; sub sp, sp, x19; bl callee
            mov sp, x29; ldr x19, [sp, #16]; ldp x29, x30, [sp], #32; ret""", False)

    def test_x29_as_an_ordinary_pointer(self):
        self.check_shape("""
            stp x29, x30, [sp, #-32]!; add x29, sp, #16; bl callee; mov x29, x0; bl callee
            ldp x29, x30, [sp], #32; ret""", False)

    def test_pushes_in_a_loop(self):
        self.check_shape("""
            stp x20, x19, [sp, #-16]!; mov x19, #2
        1:  str x0, [sp, #-16]!; ldr x0, [sp], #16; subs x19, x19, #1; b.ne 1b
            ldp x20, x19, [sp], #16; ret""", True)

    def test_saves_far_from_the_stack_pointer(self):
        self.check_shape("""
            sub sp, sp, #0x9000; str x19, [sp, #4000]; str d8, [sp, #8]; str x30, [sp, #32000]
            mov x19, #0; movi d8, #0; bl callee
            ldr x19, [sp, #4000]; ldr d8, [sp, #8]; ldr x30, [sp, #32000]; add sp, sp, #0x9000; ret""", True)

    def test_alignment_inside_a_function(self):
        self.check_shape("""
            stp x29, x30, [sp, #-16]!; mov x29, sp; str x19, [sp, #-16]!; mov x19, sp; and sp, x19, #-64
            .p2align 5; bl callee; ldr x19, [x29, #-16]; mov sp, x29; ldp x29, x30, [sp], #16; ret""", True)

    def test_alignment_that_takes_no_bytes(self):
        self.check_shape("str x30, [sp, #-16]!; bl callee; .p2align 4; ldr x30, [sp], #16; ret", True)


class Limits(Arm64):
    def test_return_address_in_another_register(self):
        self.tables(CALLER + "mov x9, x30; mov x30, #0; ret x9\n", warnings=["seh-frame"])

    def test_stack_pointer_out_of_alignment(self):
        self.tables(CALLER + "sub sp, sp, #8; nop; add sp, sp, #8; ret\n", warnings=["seh-frame"])
