"""Snapshots from the real Dart SDKs, which the variables DART (3.12) and DART2 (2.17) name."""
import os
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from harness import MACHINES, PROGRAMS, Elf, NativeTracee, Program, TestCase, cfinject, missing, run, watch

ANSWER = "{0: 1, 1: 1, 2: 4, 3: 9} -4 21 11 3\n"


class SnapshotTest(TestCase):
    machine = replace(MACHINES["x86_64"], preserved=(6,))

    def write_snapshot(self, variable, runner, compiler, platform):
        if variable not in os.environ:
            missing(f"the Dart SDK that {variable} names")
        self.sdk = Path(os.environ[variable])
        kernel, text = self.new_path(".dill"), self.new_path(".s")
        run(self.sdk / "bin" / runner, self.sdk / "bin/snapshots" / compiler, "--aot", "-Ddart.vm.product=true",
            "--platform", self.sdk / "lib/_internal" / platform, "-o", kernel, PROGRAMS / "workload.dart")
        run(self.sdk / "bin/utils/gen_snapshot", "--snapshot_kind=app-aot-assembly", f"--assembly={text}", kernel)
        return text.read_text()

    def filter_and_run(self, text):
        library = self.new_path(".so")
        run("gcc", "-shared", "-nostdlib", "-Wl,-z,noexecstack", self.assemble(self.filtered(text)), "-o", library)
        self.assertEqual(run(self.sdk / "bin/dartaotruntime", library).stdout, ANSWER)
        return library

    def assert_steps_exactly(self, library):
        program = Program(self.machine, library, frozenset(Elf(library).functions()))
        with closing(NativeTracee(self.machine, [self.sdk / "bin/dartaotruntime", library, "trap"])) as tracee:
            tracee.run_to_trap()
            report = watch(program, tracee, bias=tracee.load_address(library), at_entry=False, limit=1_000_000)
        self.assertEqual(report.status, 0)
        self.assertGreater(len(report.verdicts), 3000)
        self.assertEqual(report.describe(report.addresses("wrong", "missing"))[:30], [])
        # That stub takes the stack and frame pointers from its arguments.
        unknown = report.describe(report.addresses("declined", "lost"))
        self.assertEqual([line for line in unknown if "JumpToFrame" not in line], [])

    def test_dart_3(self):
        text = self.write_snapshot("DART", "dartaotruntime", "gen_kernel_aot.dart.snapshot", "vm_platform_product.dill")
        self.assert_steps_exactly(self.filter_and_run(text))
        # A large image is written as it is analysed; --strict waits for the whole analysis.
        large = text + "# filler\n" * (1 << 18)
        streamed, whole = cfinject(input=large), cfinject("--strict", input=large)
        self.assertEqual((streamed.returncode, whole.returncode), (0, 0))
        self.assertTrue(streamed.stdout == whole.stdout, "streaming changed the text")
        findings = re.findall(r"warning: .*\[(\S+)\]$", cfinject("--check", input=text).stderr, re.M)
        self.assertEqual(set(findings), {"blanket-table"})
        self.assertGreater(len(findings), 1000)
        self.assertEqual(cfinject("--check", input=self.inject(text)).stderr, "")

    def test_dart_2(self):
        text = self.write_snapshot("DART2", "dart", "gen_kernel.dart.snapshot", "vm_platform_strong_product.dill")
        library = self.filter_and_run(text)
        labels = set(re.findall(r"^(Stub_\w+|[\w.]+_\d+):", text, re.M))
        self.assertGreater(len(labels), 1000)
        self.assertEqual(labels - {name for name, symbol in Elf(library).functions().items() if symbol.size}, set())
        self.assert_steps_exactly(library)
