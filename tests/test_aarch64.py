"""AArch64 code, compiled and hand-written, stepped under QEMU."""
import re
import unittest
from dataclasses import replace

from harness import MACHINES, PROGRAMS, TestCase, run, strip_unwind

BY_HAND = PROGRAMS / "aarch64_by_hand.s"

# clang -Oz moves even parts of a prologue out of line.
OUTLINED = """
.text
.globl main
main:   stp x29, x30, [sp, #-32]!
        sub x9, sp, #352
        bl OUTLINED_FUNCTION_0
        and sp, x9, #~127
        mov x19, #0
        mov x0, x19
        mov sp, x29
        ldr x19, [sp, #16]
        ldp x29, x30, [sp], #32
        ret
OUTLINED_FUNCTION_0:
        str x19, [sp, #16]
        mov x29, sp
.Lfrom: ret
.Lto:
"""

STACK_SWITCH = """
.text
switch: ldp x29, x30, [x0]
.Lfrom: ldr x1, [x0, #16]
        mov sp, x1
        ret
.Lto:
.globl main
main:   stp x29, x30, [sp, #-48]!
        adr x1, 1f
        mov x2, sp
        add x0, sp, #16
        stp x29, x1, [x0]
        str x2, [x0, #16]
        bl switch
1:      mov x0, #0
        ldp x29, x30, [sp], #48
        ret
"""


class AArch64(TestCase):
    machine = MACHINES["aarch64"]

    def check_compiled(self, source, compiler, *flags):
        with self.subTest(compiler=compiler, flags=flags):
            text = strip_unwind(self.compile(PROGRAMS / source, *flags, compiler=compiler))
            assembling = {"assembler": compiler, "flags": [flag for flag in flags if flag.startswith("-march")]}
            self.check(text, **assembling)
            self.check_words(self.link(text, **assembling))

    def test_compiled(self):
        for compiler in ("gcc", "clang"):
            for level in ("-O0", "-O2"):
                self.check_compiled("frames.c", compiler, level)

    def test_no_frame_pointer_and_stack_probes(self):
        for compiler in ("gcc", "clang"):
            self.check_compiled("frames.c", compiler, "-Os", "-fomit-frame-pointer", "-fstack-clash-protection")

    def test_big_endian(self):
        # The stepper reads the wrong half of a vector register here.
        self.machine = replace(self.machine, triple="aarch64_be-linux-gnu", order="big", qemu=("qemu-aarch64_be",),
                               flags=("-mbig-endian",), preserved=tuple(range(19, 30)))
        self.check_compiled("frames.c", "gcc", "-O2")

    def test_outlined_prologues(self):
        self.check(OUTLINED, lost=[(".Lfrom", ".Lto")])

    def test_a_stack_switch_is_declined_without_a_warning(self):
        self.check(STACK_SWITCH, declined=[(".Lfrom", ".Lto")])

    def test_hand_written(self):
        self.check(BY_HAND.read_text())

    def test_hand_written_as_words(self):
        self.check_words(self.link(BY_HAND.read_text()))

    def test_hand_written_for_clang(self):
        # Its assembler takes no label that is spelled like a register.
        self.check(BY_HAND.read_text().replace("b1", "tail_call"), assembler="clang")

    def test_frames_sized_by_the_vector_length(self):
        vector_granules = {46: 85}  # DWARF's number, and QEMU's
        self.machine = replace(self.machine, stub_floats=self.machine.stub_floats | vector_granules)
        for compiler, *flags in (
                ("gcc",), ("gcc", "-fomit-frame-pointer"), ("gcc", "-fstack-clash-protection"),
                ("gcc", "-fstack-clash-protection", "-fomit-frame-pointer"),
                ("clang",), ("clang", "-fomit-frame-pointer")):
            self.check_compiled("aarch64_sve.c", compiler, "-O2", "-march=armv8.2-a+sve", *flags)


SIGNED_CALLS = """
extern void fail(int);
extern "C" int middle(int depth) {
  if (depth > 5) return depth;
  if (depth == 3) fail(depth);
  return middle(depth + 1) * 3 + depth;
}
"""
CATCHER = """
extern "C" int middle(int);
void fail(int code) { throw code; }
int main() {
  try { middle(0); } catch (int code) { return code - 3; }
  return 1;
}
"""


class PointerAuthentication(TestCase):
    machine = MACHINES["aarch64"]

    def test_stepping(self):
        for compiler, architecture in (("gcc", "armv8-a"), ("clang", "armv8.3-a")):
            flags = ("-O2", "-mbranch-protection=pac-ret+leaf+bti", f"-march={architecture}")
            text = strip_unwind(self.compile(PROGRAMS / "frames.c", *flags, compiler=compiler))
            self.check(text, assembler=compiler, flags=flags[2:])
            self.check_words(self.link(text, assembler=compiler, flags=flags[2:]))

    def test_an_exception_passes_signed_frames(self):
        """libgcc authenticates each return address, so a wrong state or key ends the program."""
        catcher = self.write(CATCHER, ".cc")
        for protection in ("pac-ret", "pac-ret+b-key"):
            with self.subTest(protection):
                flags = ("-O1", f"-mbranch-protection={protection}")
                text = strip_unwind(self.compile(self.write(SIGNED_CALLS, ".cc"), *flags, compiler="g++"))
                self.assertRegex(text, r"paci[ab]sp")
                program = self.link(self.filtered(text), unjudged=[catcher], libc=True, linker="g++")
                run(*self.machine.qemu, program.path)

    def test_signed_and_plain_paths_that_meet_are_declined(self):
        self.filtered(".text\nf: cbz x0, 1f\npaciasp\n1: ret\n", warnings=["conflicting-frames"])

    def test_the_state_is_known_at_every_instruction(self):
        body = ["cbz x0, 2f", "paciasp", "cbz x1, 1f", "autiasp", "ret", "1: hint #29", "b 2f", "2: ret"]
        output = self.filtered(".text\nf:\n" + "\n".join(body) + "\n")
        dump = run("llvm-dwarfdump-19", "--eh-frame", self.assemble(output)).stdout
        rows = re.findall(r"^ +0x(\w+): CFA=\w+(.*)", dump, re.M)
        self.assertEqual([(int(address, 16) // 4, "=1" in rule) for address, rule in rows],
                         [(0, False), (2, True), (4, False), (5, True), (6, False)])


if __name__ == "__main__":
    unittest.main()
