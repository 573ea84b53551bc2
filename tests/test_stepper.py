"""The stepper and the same-code check must pass what is right and catch what is not. No test runs the filter."""
import re
import unittest

from harness import MACHINES, PROGRAMS, Elf, TestCase, as_words, step

SMALL = """
volatile int seed;
__attribute__((noinline)) int leaf(int value) { return value + seed; }
int (*volatile opaque)(int) = leaf;
__attribute__((noinline)) int saver(int value) { int kept = opaque(value); return opaque(kept) + kept + value; }
int main(void) { return saver(1) - 3; }
"""


class StepperTest(TestCase):
    def compiled(self, machine, source=SMALL):
        return self.compile(source, "-O1", "-g1", "-fasynchronous-unwind-tables", target=machine)

    def verdicts(self, machine, text):
        return set(step(self.link(text, target=machine)).by_function()["saver"])

    def test_passes_the_compilers_tables(self):
        for name, machine in MACHINES.items():
            with self.subTest(name):
                report = step(self.link(self.compiled(machine), target=machine))
                self.assert_exact(report)
                self.assertLessEqual({"main", "saver", "leaf"}, set(report.by_function()))

    def test_catches_tampered_tables(self):
        for name, machine in MACHINES.items():
            text = self.compiled(machine)
            column = machine.link_register or (16 if machine.word == 8 else 8)
            saved = "|".join(str(number) for number in machine.preserved)
            tamperings = [
                ("wrong", r"(\.cfi_def_cfa_offset )(\d+)", lambda match: f"{match[1]}{int(match[2]) + 8}"),
                ("wrong", rf"\.cfi_offset ({saved}),.*", ""),
                ("declined", r"\.cfi_startproc", f".cfi_startproc; .cfi_undefined {column}"),
                ("missing", r"\.cfi_.*", ""),
            ]
            for verdict, pattern, replacement in tamperings:
                with self.subTest(name, tampered=pattern):
                    self.assertIn(verdict, self.verdicts(machine, re.sub(pattern, replacement, text)))

    def test_catches_an_undeclared_float_save(self):
        source = SMALL.replace("int kept = opaque(value)", "double kept = value * 0.5 * opaque(value) + 0.5")
        for name in ("aarch64", "riscv64", "s390x"):
            with self.subTest(name):
                machine = MACHINES[name]
                text = self.compiled(machine, source)
                floats = "|".join(str(number) for number in machine.stub_floats)
                self.assertEqual(self.verdicts(machine, text), {"right"})
                self.assertIn("wrong", self.verdicts(machine, re.sub(rf"\.cfi_offset ({floats}),.*", "", text)))

    def test_words_hold_the_programs_code(self):
        for name, machine in MACHINES.items():
            with self.subTest(name):
                program = self.link(self.compile(PROGRAMS / "frames.c", "-O1", target=machine), target=machine)
                elf = Elf(self.assemble(as_words(program)[0], target=machine))
                end = max(symbol.value & ~1 for symbol in elf.code_symbols())
                self.assertGreater(end, 1000)
                self.assertIn(elf.contents(elf.section(".text"))[:end], program.path.read_bytes())


class SameCodeTest(TestCase):
    def test_catches_other_bytes_and_other_relocations(self):
        for target, assembler in (("x86_64-linux-gnu", "gcc"), ("x86_64-windows-gnu", "clang"),
                                  ("x86_64-apple-macos", "clang")):
            with self.subTest(target):
                options = {"target": target, "assembler": assembler}
                text = "f: nop; call one; ret\n"
                self.assert_same_code(text, "f: .cfi_startproc; nop; call one; ret; .cfi_endproc\n", **options)
                for changed in (text.replace("nop", "clc"), text.replace("one", "two")):
                    self.assertRaises(AssertionError, self.assert_same_code, text, changed, **options)


if __name__ == "__main__":
    unittest.main()
