"""RISC-V code is exact at every instruction. The linker relaxes every program here."""
from dataclasses import replace

from compiled import CompiledCase
from harness import MACHINES, PROGRAMS, step, strip_unwind

SINGLE_FLOATS = """
float (*volatile opaque)(float);
static float same(float x) { return x; }
int main(void) {
  opaque = same;
  float a = opaque(1) + 1, b = opaque(a) * a, c = opaque(b) * b;
  return opaque(c) + a * b * c != 144;
}
"""

# The registers lie in the opposite order to that of -msave-restore.
PUSH_AND_POP = """
.option arch, +zcmp
f:
  cm.push {ra, s0-s2}, -48
  call g
  cm.popret {ra, s0-s2}, 48
"""


class RiscvTest(CompiledCase):
    machine = MACHINES["riscv64"]

    def test_compiled(self):
        self.check_frames("gcc -O0", "gcc -O2", "clang -O2 -march=rv64gc_zba_zbs",
                          "clang -O1 -fno-omit-frame-pointer -march=rv64g")

    def test_32_bits(self):
        self.check_frames("gcc -O2", "clang -Os", target=MACHINES["riscv32"])

    def test_save_restore(self):
        self.check_frames("gcc -Os -msave-restore", "clang -Os -msave-restore")

    def test_hand_written(self):
        self.check_hand_written("riscv_idioms.s")

    def test_outlined_fragments_return_through_t0(self):
        text = strip_unwind(self.compile(PROGRAMS / "frames.c", "-Oz", compiler="clang"))
        self.assertIn("call\tt0, OUTLINED_FUNCTION_", text)
        output = self.filtered(text, assembler="clang")
        self.assertEqual(output.count(".cfi_return_column 5"), text.count("jr\tt0"))
        program = self.link(output, assembler="clang")
        # The stepper knows only calls that link through ra.
        callers = frozenset(name for name in program.judged if not name.startswith("OUTLINED"))
        self.assert_exact(step(replace(program, judged=callers)))

    def test_shadow_call_stack(self):
        text = self.compile(PROGRAMS / "frames.c", "-O2", "-fsanitize=shadow-call-stack", compiler="clang")
        self.assertIn("ld\tra, -8(gp)", text)
        self.assertNotIn(".cfi_undefined", self.filtered(strip_unwind(text), assembler="clang"))

    def test_single_precision_saves(self):
        flags = ("-march=rv64gc", "-mabi=lp64f")
        text = strip_unwind(self.compile(SINGLE_FLOATS, "-O2", *flags, compiler="clang"))
        self.assertIn("fsw\tfs0", text)
        self.assertNotIn(".cfi_undefined", self.filtered(text, flags=flags, assembler="clang"))

    def test_push_and_pop(self):
        call = next(line for line in self.inject(PUSH_AND_POP, "--explain").splitlines() if "call g" in line)
        self.assertIn("cfa=sp+48 ra=[cfa-32] s0=[cfa-24] s1=[cfa-16] s2=[cfa-8]", call)
        words = ".option arch, +zcmp\n.type f, @function\nf: .2byte 0xb876, 0x9502, 0xbe76\n"
        self.assertIn(call[call.index("cfa="):], self.inject(words, "--explain"))
