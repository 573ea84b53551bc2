"""perf's own unwinder on a real Dart program, through the Dart sample's rules."""
import os
from xml.etree import ElementTree

from harness import ROOT, missing, run
from installed import InstalledTestCase


class Profile(InstalledTestCase):
    def test_chains_are_true_with_cfinject_and_not_without(self):
        if not os.environ.get("DART"):
            missing("the Dart SDK (DART)")
        if run("perf", "record", "-e", "cpu-clock", "-o", self.new_path(), "true", check=False).returncode:
            self.skipTest("the kernel does not allow perf here")
        table = self.call(ROOT / "docs/profiling/measure.py", "--cfinject", self.prefix / "bin/cfinject",
                          "--steps", 20_000_000, "--output", self.folder).stdout
        self.assertRegex(table, r"Without cfinject \| .* \| 0\.00% of")
        self.assertRegex(table, r"With cfinject .* \| (99\.9\d|100\.00)% of [\d,]+ \|\n")
        labels = set(ElementTree.parse(self.folder / "with.svg").getroot().itertext())
        self.assertLessEqual({"main", "synthesise", "wave", "sin"}, labels)
