"""Mono, Free Pascal, chibicc, OCaml and GHC: their real output, filtered, run and stepped."""
import os
import re
import shutil
from contextlib import closing
from dataclasses import replace

from harness import PROGRAMS, Elf, Program, TestCase, cfinject, run, step
from harness.stepper import watch
from harness.tracees import NativeTracee


class WriterTestCase(TestCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROGRAMS / "writers", self.folder, dirs_exist_ok=True)

    def call(self, *command, **options):
        return run(*command, cwd=self.folder, **options).stdout

    def read(self, name):
        return (self.folder / name).read_text()

    def program(self, name, unit, machine=None):
        judged = frozenset(symbol.name for symbol in Elf(self.folder / unit).code_symbols())
        return Program(machine or self.machine, self.folder / name, judged)


class Mono(WriterTestCase):
    def image(self, assembly):
        self.call("mono", "--aot=asmonly,outfile=image.s", assembly)
        return self.read("image.s")

    def step_image(self, text):
        unit = self.assemble(text)
        self.call("gcc", "-shared", "-nostdlib", unit, "-o", "Shapes.exe.so")
        program = self.program("Shapes.exe.so", unit)
        [entry] = [symbol.value for symbol in Elf(program.path).code_symbols() if symbol.name == "Shapes_Again_Shapes"]
        with closing(NativeTracee(self.machine, ["mono", str(self.folder / "Shapes.exe"), "trap"])) as tracee:
            tracee.run_to_trap()
            bias = tracee.load_address(program.path)
            tracee.run_to(bias + entry)
            self.assertIsNone(tracee.status, "Mono did not use the image")
            return watch(program, tracee, bias=bias)

    def test_runs_and_is_exact_where_monos_tables_are_wrong(self):
        self.call("mcs", "-unsafe", "Shapes.cs")
        compiled_just_in_time = self.call("mono", "Shapes.exe")
        text = self.image("Shapes.exe")
        self.assertTrue(self.step_image(text).addresses("wrong"))
        report = self.step_image(self.filtered(text))
        self.assert_exact(report)
        self.assertLessEqual({"Shapes_Squares_int", "Shapes_Guarded_int"}, report.by_function().keys())
        self.assertEqual(self.call("mono", "Shapes.exe"), compiled_just_in_time)

    def test_the_core_library(self):
        text = self.image("/usr/lib/mono/4.5/mscorlib.dll")
        result = cfinject(self.folder / "image.s")
        self.assertEqual(result.returncode, 0)
        unit = self.assemble(result.stdout)
        self.assert_same_objects(self.assemble(text), unit)
        tables = self.call("llvm-dwarfdump-19", "--eh-frame", unit).partition(".eh_frame contents")[2]
        methods = len(re.findall(r"^\.Lme_\w+:", text, re.M))
        self.assertGreaterEqual(tables.count(" FDE "), methods)
        # A few methods share a throw between their body and a `finally`, whose callers differ.
        self.assertLess(result.stderr.count(": warning: "), methods / 1000)


class FreePascal(WriterTestCase):
    def build_and_step(self, text):
        (self.folder / "shapes.s").write_text(text)
        self.call("sh", "ppas.sh")
        return step(self.program("shapes", "shapes.o"), "work")

    def test_exact_where_its_tables_fail(self):
        for level in ("-O1", "-O2"):
            with self.subTest(level):
                self.call("fpc", level, "-al", "-s", "-g", "shapes.pas")
                text = self.read("shapes.s")
                self.assertTrue(self.build_and_step(text).addresses("wrong", "missing"))
                self.assert_exact(self.build_and_step(self.filtered(text)))


class Chibicc(WriterTestCase):
    def test_exact_where_it_has_no_tables(self):
        self.call("chibicc", "-S", "-o", "shapes.s", "shapes.c")
        text = self.read("shapes.s")
        self.assertEqual(set(step(self.link(text)).verdicts.values()), {"missing"})
        # Given `.loc` and sized symbols, the assembler makes up a .debug_info that lists them.
        self.check(re.sub(r"^ *\.(loc|file) .*\n", "", text, flags=re.M))
        self.assert_exact(step(self.link(self.inject(text))))


class OCaml(WriterTestCase):
    def compile_module(self, *flags):
        self.call("ocamlopt", *flags, "-S", "-c", "shapes.ml")
        return self.read("shapes.s")

    def test_its_own_tables_are_kept(self):
        text = self.compile_module("-g")
        before, after = (self.call("readelf", "-wf", self.assemble(each)) for each in (text, self.filtered(text)))
        self.assertIn("DW_CFA_def_cfa_offset", before)
        self.assertEqual(before, after)

    def step_replaced(self, *flags):
        text = self.filtered(self.compile_module(*flags), "--existing=replace")
        os.replace(self.assemble(text), self.folder / "shapes.o")
        self.call("ocamlopt", "-ccopt", "-no-pie", "shapes.cmx", "-o", "shapes")
        report = step(self.program("shapes", "shapes.o", replace(self.machine, preserved=())), "camlShapes__entry")
        self.assertGreater(len(report.verdicts), 200)
        return report

    def test_replaced_tables_are_exact(self):
        self.assert_exact(self.step_replaced("-g"))

    def test_an_inline_raise_is_declined_once_it_has_loaded_the_stack_pointer(self):
        report = self.step_replaced()
        self.assertEqual(report.describe(report.addresses("wrong", "missing")), [])
        self.assertEqual([counts["declined"] for name, counts in report.by_function().items() if "area" in name], [3])


class Ghc(WriterTestCase):
    def test_no_confident_rule(self):
        self.call("ghc", "-O", "-S", "Shapes.hs", "-o", "Shapes.s")
        unit = self.assemble(self.filtered(self.read("Shapes.s")))
        self.call("ghc", unit, "-with-rtsopts=-V0", "-o", "Shapes")  # no timer, which would end the stepping early
        self.assertEqual(self.call(self.folder / "Shapes"), "36\n")
        report = step(self.program("Shapes", unit), "ZCMain_main_info", limit=20_000)
        self.assertGreater(len(report.verdicts), 50)
        self.assertEqual(report.describe(report.addresses("right", "wrong", "lost")), [])

    def test_its_own_debug_frame_is_not_hidden(self):
        self.call("ghc", "-g", "-O", "-S", "Shapes.hs", "-o", "Shapes.s")
        sections = {section.name for section in Elf(self.assemble(self.filtered(self.read("Shapes.s")))).sections}
        self.assertEqual(sections & {".debug_frame", ".eh_frame"}, {".debug_frame"})
