"""The C library's code, compiled and hand-written, as data words: exact wherever a tour of it goes."""
from dataclasses import replace

from harness import MACHINES, PROGRAMS, Elf, TestCase


class X86_64Test(TestCase):
    def test_tour(self):
        program = self.link(self.compile(PROGRAMS / "library_tour.c", "-O1"), libc=True, unjudged=["-lm"])
        functions = Elf(program.path).functions()
        judged = frozenset(name for name, symbol in functions.items() if symbol.section.name == ".text")
        report = self.step_words(replace(program, judged=judged))
        self.assertEqual(report.status, 0)
        self.assertGreater(len(report.verdicts), 8000)
        self.assertEqual(report.describe(report.addresses("wrong", "missing"))[:30], [])
        self.assertEqual(report.describe(report.addresses("declined", "lost") - report.ran("__longjmp")), [])


class I386Test(X86_64Test):
    machine = MACHINES["i386"]
