"""C++ whose directives are replaced keeps its personality and LSDA, and is exact at its landing pads."""
import re

from harness import PROGRAMS, TestCase


def handlers(text):
    return re.findall(r"\.cfi_(?:personality|lsda)\s+([^;\n]*)", text)


class ExceptionTest(TestCase):
    def test_replaced_directives(self):
        for compiler in ("g++", "clang++"):
            for flags in (["-O0"], ["-O2"], ["-Os", "-fno-pie"]):
                with self.subTest(compiler, flags=flags):
                    text = self.compile(PROGRAMS / "exceptions.cc", *flags, compiler=compiler)
                    # Were any of the compiler's rules to stay, the program would not survive its first throw.
                    text = text.replace(".cfi_def_cfa_offset ", ".cfi_def_cfa_offset 64+")
                    self.assertTrue(handlers(text))
                    self.assertEqual(handlers(self.inject(text, "--existing=replace")), handlers(text))
                    report = self.check(text, "--existing=replace", libc=True, linker="g++")
                    self.assertIn("_ZN5GuardD", " ".join(report.by_function()))
