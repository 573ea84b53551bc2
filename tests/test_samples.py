"""The samples do what they are there to show."""
import os
import re
from dataclasses import replace

from harness import CFINJECT, MACHINES, ROOT, Elf, TestCase, run, step

SAMPLES = ROOT / "samples"


class DemoTest(TestCase):
    def test_backtrace_without_and_with(self):
        output = run(SAMPLES / "demo/run", env={**os.environ, "CFINJECT": str(CFINJECT)}).stdout
        without, with_it = (re.findall(r"#\d+ (\S+)", part) for part in output.split("$ cfinject"))
        self.assertNotIn("main", without)
        self.assertEqual(with_it, ["print_backtrace", "render_page", "find_route", "parse_request", "main"])


class Dart2017Test(TestCase):
    machine = replace(MACHINES["x86_64"], preserved=(6,))
    text = (SAMPLES / "dart2017/snapshot.s").read_text()
    host = [SAMPLES / "dart2017/host.c"]

    def test_is_exact_where_the_blanket_rule_is_not(self):
        self.assertTrue(step(self.link(self.text, unjudged=self.host)).addresses("wrong"))
        self.assertEqual(len(self.check(self.text, unjudged=self.host).by_function()), 6)

    def test_the_stub_that_c_calls_restores_its_registers(self):
        report = step(self.link(self.inject(self.text), target=MACHINES["x86_64"], unjudged=self.host))
        self.assertEqual(set(report.by_function()["Precompiled_Stub_InvokeDartCode"]), {"right"})

    def test_symbols_span_the_code_and_no_header(self):
        elf = Elf(self.assemble(self.inject(self.text)))
        code = elf.contents(elf.section(".text"))
        self.assertEqual(set(elf.functions()), set(re.findall(r"^(Precompiled_\w+):", self.text, re.M)))
        for name, symbol in elf.functions().items():
            size = int.from_bytes(code[symbol.value - 24:symbol.value - 16], "little")
            # A final int3 may count as code or as padding.
            self.assertIn(symbol.size, range(size - 1, size + -size % 32 + 1), name)
