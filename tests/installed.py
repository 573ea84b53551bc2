"""For the tests that use cfinject as a user's build does: installed, moved elsewhere, and found through PATH."""
import os
import re

from harness import CFINJECT, TestCase, run

# No unwind directives and no size, and the frame changes at a known place.
BARE = ".text\n.globl f\nf:\npush %rbx\ncall g@PLT\npop %rbx\nret\n"


class InstalledTestCase(TestCase):
    def setUp(self):
        super().setUp()
        run("cmake", "--install", CFINJECT.parent, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved prefix")
        self.environment = dict(os.environ, PATH=f"{self.prefix / 'bin'}:{os.environ['PATH']}", LC_ALL="C")

    def call(self, *command, variables=None, **options):
        """Runs a command in the test's folder, with the installed tool first in PATH."""
        options.setdefault("cwd", self.folder)
        if command[0] == "cfinject":
            command = [self.prefix / "bin/cfinject", *command[1:]]
        return run(*command, env=self.environment | (variables or {}), **options)

    def put(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def frame_sizes(self, path):
        """The CFA offsets that an object's tables declare, in order."""
        dump = run("readelf", "--debug-dump=frames", self.folder / path).stdout
        return [int(size) for size in re.findall(r"DW_CFA_def_cfa_offset: (\d+)", dump)]
