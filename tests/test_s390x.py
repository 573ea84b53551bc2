"""s390x code is exact at every instruction."""
from dataclasses import replace

from compiled import CompiledCase
from harness import MACHINES, PROGRAMS, strip_unwind

R15_IS_NOT_SAVED = """
  .globl subject
subject:
  stg %r14,112(%r15)
  aghi %r15,-176
  basr %r14,%r2
  aghi %r15,176
  lg %r14,112(%r15)
  br %r14
"""


class S390xTest(CompiledCase):
    machine = MACHINES["s390x"]

    def test_compiled(self):
        self.check_frames("gcc -O0", "gcc -O2", "clang -O2", "gcc -O3 -march=z13")

    def test_other_frame_layouts(self):
        self.check_frames("gcc -O2 -mbackchain", "gcc -O2 -mpacked-stack", "clang -Os -mbackchain")

    def test_jump_tables_through_thunks(self):
        text = strip_unwind(self.compile(PROGRAMS / "frames.c", "-O2", "-mindirect-branch=thunk", "-fjump-tables"))
        program = self.link(text)
        self.check_words(replace(program, judged=frozenset(name for name in program.judged if "__s390" not in name)))

    def test_hand_written(self):
        self.check_hand_written("s390x_idioms.s")

    def test_libgcc_needs_the_rule_for_r15(self):
        output = self.filtered(R15_IS_NOT_SAVED)
        self.assertTrue(self.libgcc_walks_through(output))
        without_rule = ";".join(part for part in output.split(";") if ".cfi_escape" not in part)
        self.assertFalse(self.libgcc_walks_through(without_rule))
