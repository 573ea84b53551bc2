"""--check against the truth: what the stepper sees when the same tables are used on the running program."""
import random
import re
from dataclasses import replace

from harness import MACHINES, PROGRAMS, TestCase, cfinject, step, strip_unwind

FLAGS = ("-O2", "-fasynchronous-unwind-tables")
# ARM compilers write CFI only for a debugger, and gcc's has numbers for VFP registers that the stepper lacks.
THUMB = replace(MACHINES["thumb"], preserved=tuple(range(4, 12)), flags=("-mthumb", "-gdwarf-4"))
_SPOILABLE = re.compile(r"\t\.cfi_(def_cfa_offset |def_cfa \S+, |offset \S+, )(-?\d+)$")


def spoil(text, seed):
    """Drops or changes one directive in about half of the functions."""
    generator = random.Random(seed)
    parts = []
    for part in text.split(".cfi_startproc"):
        lines = part.split("\n")
        candidates = [index for index, line in enumerate(lines) if _SPOILABLE.match(line)]
        if candidates and generator.random() < 0.5:
            index = generator.choice(candidates)
            kind, number = _SPOILABLE.match(lines[index]).groups()
            lines[index] = generator.choice(["", f"\t.cfi_{kind}{int(number) + 8}"])
        parts.append("\n".join(lines))
    return ".cfi_startproc".join(parts)


class Agreement(TestCase):
    def findings(self, text, machine):
        result = cfinject("--target", machine.triple, "--check", input=text)
        found = re.findall(r":(\d+):\d+: warning: in '(.*?)'.*\[(\S+)\]$", result.stderr, re.M)
        self.assertEqual(result.returncode, int(bool(found)), result.stderr)
        self.assertLessEqual({name for _, _, name in found}, {"wrong-table"}, result.stderr)
        return [(int(line), function) for line, function, _ in found]

    def compare(self, text, machine, assembler="gcc"):
        """Returns the functions that have findings, those that step wrong, and those that ran."""
        flagged = {function for _, function in self.findings(text, machine)}
        verdicts = step(self.link(text, target=machine, assembler=assembler)).by_function()
        wrong = {name for name, counts in verdicts.items() if counts["wrong"]}
        self.assertLessEqual(wrong, flagged, "faults were missed")
        return flagged, wrong, set(verdicts)

    def test_compilers(self):
        for name in ("x86_64", "i386", "aarch64", "thumb", "riscv64", "mipsel", "s390x"):
            for compiler in ("gcc", "clang"):
                with self.subTest(machine=name, compiler=compiler):
                    machine = THUMB if name == "thumb" else MACHINES[name]
                    text = self.compile(PROGRAMS / "frames.c", *FLAGS, target=machine, compiler=compiler)
                    flagged, wrong, ran = self.compare(text, machine, compiler)
                    if (name, compiler) == ("s390x", "gcc"):
                        # Its CFA is wrong, but the stepper gets by with the rule for r15.
                        ran.discard("leaf_with_saves")
                    self.assertEqual(flagged & ran, wrong, "false alarms")

    def test_spoiled_tables(self):
        for seed, name in enumerate(("x86_64", "x86_64", "i386", "aarch64", "riscv64", "s390x")):
            with self.subTest(machine=name, seed=seed):
                machine = MACHINES[name]
                text = spoil(self.compile(PROGRAMS / "frames.c", *FLAGS, target=machine), seed)
                _, wrong, _ = self.compare(text, machine)
                self.assertGreater(len(wrong), 3)

    def test_our_own_tables_for_windows_and_apple(self):
        for triple in ("x86_64-w64-mingw32", "aarch64-pc-windows-msvc", "x86_64-apple-macos", "arm64-apple-macos"):
            with self.subTest(triple):
                text = self.compile(PROGRAMS / "frames.c", *FLAGS, target=triple, compiler="clang")
                result = cfinject("--target", triple, "--check", input=self.inject(strip_unwind(text), target=triple))
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_our_own_tables_are_clean(self):
        for name, machine in MACHINES.items():
            for compiler in ("gcc", "clang"):
                with self.subTest(machine=name, compiler=compiler):
                    text = strip_unwind(self.compile(PROGRAMS / "frames.c", *FLAGS, target=machine, compiler=compiler))
                    self.assertEqual(self.findings(self.inject(text, target=machine), machine), [])
