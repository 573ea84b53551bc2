"""Builds Win64 libraries and programs, and steps or runs them under Wine."""
import bisect
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAMS, TestCase, requires, run

MINGW = "x86_64-w64-mingw32"
MSVC = "x86_64-pc-windows-msvc"
SOURCES = PROGRAMS / "windows"
ASSEMBLERS = ("gcc", "clang")


class Wine:
    """A Wine prefix of our own, with the stepper in it. It lasts until the module's tests are done."""

    def __init__(self):
        requires("wine", "wineserver", f"{MINGW}-gcc")
        self.folder = Path(tempfile.mkdtemp(prefix="cfinject-wine-"))
        self.environment = os.environ | {
            "WINEPREFIX": str(self.folder / "prefix"), "WINEDEBUG": "-all,err+all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe="}
        unittest.addModuleCleanup(self.close)
        self.stepper = self.folder / "stepper.exe"
        run(f"{MINGW}-gcc", "-O2", "-Wall", "-Werror", "-Wl,--stack,0x1000000", SOURCES / "stepper.c", "-o",
            self.stepper)
        # Wine's own services would hold a test's pipes open, so they are started without any, and kept.
        (self.folder / "prefix").mkdir()
        run("sh", "-c", "exec >/dev/null 2>&1; wineserver -p && wine wineboot -i", env=self.environment)

    def run(self, *command):
        return run("wine", *command, env=self.environment, check=False, timeout=60)

    def close(self):
        run("wineserver", "-k", env=self.environment, check=False)
        run("wineserver", "-w", env=self.environment, check=False)
        shutil.rmtree(self.folder)


class WineTestCase(TestCase):
    machine = MINGW
    wine = None

    @classmethod
    def setUpClass(cls):
        if not WineTestCase.wine or not WineTestCase.wine.folder.exists():
            WineTestCase.wine = Wine()

    def filtered(self, text, *options, target=MINGW, **others):
        return super().filtered(text, *options, target=target, **others)

    def library(self, *texts, assembler="gcc", target=MINGW):
        """Links a library that exports `main`, with no run-time system."""
        objects = [self.assemble(text, "-Wa,--fatal-warnings", assembler=assembler, target=target) for text in texts]
        path = self.new_path(".dll")
        if target == MSVC:
            run("lld-link-19", "/dll", "/noentry", "/export:main", "/debug:symtab", f"/out:{path}", *objects)
        else:
            run(f"{MINGW}-ld", "--shared", "-e0", "--export-all-symbols", *objects, "-o", path)
        return path

    def program(self, *texts, assembler="gcc", linker="gcc"):
        path = self.new_path(".exe")
        run(f"{MINGW}-{linker}", "-static", *(self.assemble(text, assembler=assembler) for text in texts), "-o", path)
        return path

    @staticmethod
    def code_symbols(library):
        """The offset in the image and the name of each, in order."""
        rows = [line.split() for line in run("llvm-nm-19", "-n", library).stdout.splitlines()]
        header = run("llvm-readobj-19", "--file-headers", library).stdout
        base = int(header.split("ImageBase:")[1].split()[0], 16)
        return [(int(row[0], 16) - base, row[2]) for row in rows if len(row) == 3 and row[1] in "tT"
                and not row[2].startswith(".") and "_LIST__" not in row[2]]

    def faults(self, library, tables=None):
        """Steps the library. Maps each instruction that did not unwind, as `name+offset`, to who got it wrong."""
        result = self.wine.run(self.wine.stepper, library, tables or library)
        symbols = self.code_symbols(library)
        verdicts = {}
        for verdict, offset in (line.split() for line in result.stdout.splitlines()):
            start, name = symbols[bisect.bisect(symbols, int(offset, 16), key=lambda symbol: symbol[0]) - 1]
            verdicts[f"{name}+{int(offset, 16) - start}"] = verdict
        faults = {place: verdict for place, verdict in verdicts.items() if verdict != "right"}
        self.assertTrue(verdicts, f"nothing ran: {result.returncode} {result.stderr}")
        if not faults:
            self.assertEqual(result.returncode, 0, "main's result")
        return faults

    def as_words(self, library):
        """The library's code as an image writer prints it: only labels and data words."""
        path = self.new_path(".bin")
        run(f"{MINGW}-objcopy", "-O", "binary", "-j", ".text", library, path)
        code = path.read_bytes()
        code = code[:code.rindex(b"\xff" * 8, 0, code.rindex(b"\xff" * 8))]  # the linker's two lists follow
        symbols = self.code_symbols(library)
        starts = [offset - symbols[0][0] for offset, _ in symbols] + [len(code)]
        lines = [".text"]
        for (_, name), start, end in zip(symbols, starts, starts[1:]):
            whole = end - (end - start) % 8
            lines += [f".globl {name}", f"{name}:"]
            lines += [f".quad {int.from_bytes(code[i:i + 8], 'little'):#x}" for i in range(start, whole, 8)]
            lines += [f".byte {byte}" for byte in code[whole:end]]
        return "\n".join(lines) + "\n"

    def check_everywhere(self, text, words=True):
        """The text must be exact under both rules, through both assemblers, and again as data words."""
        for assembler in ASSEMBLERS:
            output = self.filtered(text, assembler=assembler)
            self.assertEqual(self.faults(self.library(output, assembler=assembler)), {}, f"{assembler}:\n{output}")
        if words:
            bare = self.library(text)
            data = self.as_words(bare)
            for assembler in ASSEMBLERS:
                tables = self.library(self.filtered(data, assembler=assembler), assembler=assembler)
                self.assertEqual(self.faults(bare, tables), {}, f"{assembler}, as words")
        return output
