"""ARM's C library, compiled and hand-written, as data words: exact wherever a tour of it goes."""
from dataclasses import replace

from harness import MACHINES, PROGRAMS, Elf, TestCase


class CLibrary(TestCase):
    machine = MACHINES["thumb"]

    def test_tour(self):
        program = self.link(self.compile(PROGRAMS / "library_tour.c", "-O1"), libc=True, unjudged=["-lm"])
        functions = Elf(program.path).functions()
        judged = frozenset(name for name, symbol in functions.items() if symbol.section.name == ".text")
        report = self.step_words(replace(program, judged=judged), warnings=["conditional-frame"] * 2)
        self.assertEqual(report.status, 0)
        self.assertGreater(len(report.verdicts), 8000)
        inexact = report.addresses("wrong", "missing", "declined", "lost")
        self.assertEqual(report.describe(inexact - report.ran("longjmp") - report.ran("__longjmp")), [])
        self.assertEqual(report.describe(report.addresses("wrong")), [])
