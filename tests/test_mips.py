"""MIPS o32 code is exact at every instruction, and no delay slot changes."""
import re
from dataclasses import replace

from compiled import CompiledCase
from harness import MACHINES, PROGRAMS, Elf, step, strip_unwind

PLAIN = ["-fno-pic", "-mno-abicalls"]

FRAME_MADE_IN_A_DELAY_SLOT = """
  .set noreorder
  .globl subject
subject:
  addiu $sp, $sp, -8
  sw $ra, 4($sp)
  move $t9, $a0
  jalr $t9
  addiu $sp, $sp, -16
  lw $ra, 20($sp)
  jr $ra
  addiu $sp, $sp, 24
"""

# `.cpload` and `.cprestore` are instructions too.
POSITION_INDEPENDENT = """
  .abicalls
  .globl subject
  .ent subject
subject:
  .frame $sp, 32, $ra
  .set noreorder
  .cpload $t9
  .set reorder
  subu $sp, 32
  .cprestore 16
  move $t9, $a0
  sw $ra, 28($sp)
  jalr $t9
  lw $ra, 28($sp)
  addu $sp, 32
  jr $ra
  .end subject
"""


class MipsTest(CompiledCase):
    machine = MACHINES["mipsel"]

    def test_compiled(self):
        self.check_frames("gcc -O0", "gcc -O2", "clang -O2", "gcc -Os -mbranch-likely -fno-pic -mno-abicalls")

    def test_big_endian(self):
        self.check_frames("gcc -O2", "clang -Os", target=MACHINES["mips"])

    def test_hand_written(self):
        for name in ("mipsel", "mips"):
            with self.subTest(name):
                self.check_hand_written("mips_idioms.s", target=MACHINES[name], flags=PLAIN)

    def test_the_assembler_still_fills_delay_slots(self):
        text = (PROGRAMS / "mips_idioms.s").read_text()
        sizes = [Elf(self.assemble(text, *PLAIN, level)).section(".text").size for level in ("-Wa,-O1", "-Wa,-O2")]
        self.assertGreater(*sizes)
        self.filtered(text, flags=[*PLAIN, "-Wa,-O2"])

    def test_libgcc_walks_through_calls(self):
        for text in (FRAME_MADE_IN_A_DELAY_SLOT, POSITION_INDEPENDENT):
            self.assertFalse(self.libgcc_walks_through(text))
            for flags in ([], ["-Wa,-O2"]):
                with self.subTest(text, flags=flags):
                    self.assertTrue(self.libgcc_walks_through(self.filtered(text, flags=flags), *flags))

    def test_floats_have_the_compilers_slots(self):
        def float_slots(text):
            return sorted(set(re.findall(r"\.cfi_offset (5[2-9]|6[0-3]), ?(-\d+)", text)))

        for name in ("mipsel", "mips"):
            text = self.compile(PROGRAMS / "frames.c", "-O2", "-fasynchronous-unwind-tables", target=MACHINES[name])
            self.assertTrue(float_slots(text))
            self.assertEqual(float_slots(self.inject(strip_unwind(text), target=MACHINES[name])), float_slots(text))

    def test_other_encodings_as_mnemonics(self):
        for flag in ("-mmicromips", "-mips32r6"):
            with self.subTest(flag):
                text = self.compile(PROGRAMS / "frames.c", "-O2", flag)
                self.assertNotIn(".cfi_undefined", self.filtered(text, flags=[flag]))


class Dart2017Test(CompiledCase):
    machine = replace(MACHINES["mipsel"], preserved=(30,))
    entry = "Precompiled_Stub_InvokeDartCode"

    def image(self):
        """One blanket rule, no .type or .size, an object header before each function, and `break` to pad."""
        source = (PROGRAMS / "dart_mips.s").read_text()
        source = re.sub(r"^(?=Precompiled)", ".balignl 16, 0xd\n.long 0x100019, 0x2c, 0, 0\n", source, flags=re.M)
        elf = Elf(self.assemble(source + ".balignl 16, 0xd\n", *PLAIN))
        code = elf.contents(elf.section(".text"))
        names = {symbol.value: symbol.name for symbol in elf.code_symbols()}
        lines = [".text", f".globl _kDartVmSnapshotInstructions, {self.entry}", ".balign 4096, 0",
                 "_kDartVmSnapshotInstructions:", f".long {len(code) + 16}, 0, 0, 0", ".cfi_startproc",
                 ".cfi_def_cfa 30, 0", ".cfi_offset 30, 0", ".cfi_offset 31, 4", ".cfi_escape 0x10, 29, 2, 0x23, 8"]
        for offset in range(0, len(code), 4):
            lines += [f"{names[offset]}:", f".Lcode{offset}:"] if offset in names else []
            lines.append(f".long {int.from_bytes(code[offset:offset + 4], 'little'):#x}")
        return "\n".join([*lines, ".cfi_endproc", ".section .rodata", ".long 0", ""])

    def test_is_exact_where_the_blanket_rule_is_not(self):
        host = self.write(f"void {self.entry}(void (*)(void)); static void idle(void) {{}}\n"
                          f"int main(void) {{ {self.entry}(idle); return 0; }}\n", ".c")
        text = self.image()
        self.assertTrue(step(self.link(text, unjudged=[host])).addresses("wrong"))
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.assertEqual(len(self.check(text, unjudged=[host], assembler=assembler).by_function()), 4)

    def test_libgcc_walks_from_c_through_dart_to_c(self):
        self.assertTrue(self.libgcc_walks_through(self.inject(self.image()), f"-Dsubject={self.entry}"))
