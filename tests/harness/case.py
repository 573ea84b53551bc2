"""The base class of the end-to-end tests: compile, filter, assemble, link, step.

Assembly is passed around as text. A `target` is a Machine or, where nothing is run, just a triple.
"""
import itertools
import re
import tempfile
import unittest
from pathlib import Path

from .elf import NOBITS, PROGBITS, Elf
from .machines import MACHINES, Machine
from .stepper import Program, step
from .tools import cfinject, run
from .words import as_words

_UNWIND_DIRECTIVE = re.compile(
    r"^[ \t]*\.(cfi_\w+|seh_\w+|fnstart|fnend|cantunwind|save|vsave|pad|setfp|movsp|unwind_raw)\b.*\n", re.M)
_UNWIND_SECTION = re.compile(
    r"\.(eh_frame|debug_frame|sframe|ARM\.ex(idx|tab)|[px]data)|.*__(eh_frame|compact_unwind)")
_NOT_EXECUTABLE_STACK = "-Wl,-z,noexecstack"


def strip_unwind(text):
    """Removes a compiler's unwind directives, of every format."""
    return _UNWIND_DIRECTIVE.sub("", text)


def _driver(target, tool):
    """The command of gcc, g++, clang or clang++ for a target."""
    if isinstance(target, Machine):
        triple, prefix, flags = target.triple, target.prefix, target.flags
    else:
        triple, prefix, flags = target, target, ()
    if tool.startswith("clang"):
        return [f"{tool}-19", f"--target={triple}", "-fno-addrsig", "-Qunused-arguments", *flags]
    return [f"{prefix}-{tool}", *flags]


def _contents(path):
    """Maps each section of an object that is not an unwind table to its bytes and its relocations."""
    found = {}
    if path.read_bytes()[:4] == b"\x7fELF":
        elf = Elf(path)
        for section in elf.sections:
            if section.size and (section.type in (PROGBITS, NOBITS) or section.name.endswith("_array")):
                found.setdefault(section.name, []).append((elf.contents(section), elf.relocations(section)))
    else:
        dump = run("llvm-objdump-19", "-s", "-r", path).stdout
        parts = re.split(r"^(?:Contents of section |RELOCATION RECORDS FOR \[)(.*?)\]?:$", dump, flags=re.M)
        for name, part in zip(parts[1::2], parts[2::2]):
            found.setdefault(name, []).append(part.strip())
    return {name: parts for name, parts in found.items() if not _UNWIND_SECTION.match(name)}


class TestCase(unittest.TestCase):
    machine = MACHINES["x86_64"]  # the target, where a method is given none
    maxDiff = 4000

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="cfinject-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self._numbers = itertools.count()

    def new_path(self, suffix=""):
        return self.folder / f"file{next(self._numbers)}{suffix}"

    def write(self, text, suffix=".s"):
        path = self.new_path(suffix)
        path.write_text(text, errors="surrogateescape")
        return path

    def compile(self, source, *flags, target=None, compiler="gcc"):
        """Compiles a Path, or C as text, and returns the assembly with the compiler's own directives."""
        path = source if isinstance(source, Path) else self.write(source, ".c")
        return run(*_driver(target or self.machine, compiler), "-S", "-o", "-", *flags, path).stdout

    def inject(self, text, *options, target=None, warnings=()):
        """Runs the filter, which must succeed and give just the named warnings, in any order."""
        target = target or self.machine
        result = cfinject("--target", getattr(target, "triple", target), *options, self.write(text))
        self.assertEqual(result.returncode, 0, result.stderr)
        given = re.findall(r": warning: .*\[(\S+)\]$", result.stderr, re.M)
        self.assertCountEqual(given, warnings, result.stderr[:4000])
        if not warnings:
            self.assertEqual(result.stderr, "")
        return result.stdout

    def assemble(self, text, *flags, target=None, assembler="gcc"):
        """Returns the object's Path. The assembler is GNU as, through "gcc", or the one in "clang"."""
        path = self.new_path(".o")
        run(*_driver(target or self.machine, assembler), "-c", *flags, self.write(text), "-o", path)
        return path

    def assert_same_code(self, before, after, *flags, **options):
        """Both texts must assemble to the same bytes and relocations, unwind tables apart."""
        self.assert_same_objects(*(self.assemble(text, *flags, **options) for text in (before, after)))

    def assert_same_objects(self, before, after):
        old, new = _contents(before), _contents(after)
        self.assertTrue(old, "the object is empty")
        self.assertEqual([name for name in sorted(old.keys() | new.keys()) if old.get(name) != new.get(name)], [],
                         "these sections changed")

    def link(self, *texts, target=None, assembler="gcc", flags=(), unjudged=(), libc=False, linker="gcc"):
        """Links a static Program whose judged functions are those of `texts`.

        `unjudged` lists further sources, objects and -l options. Without `libc`, the harness supplies only _start.
        """
        machine = target or self.machine
        objects = [self.assemble(text, "-Wa,-L", *flags, target=machine, assembler=assembler) for text in texts]
        if not libc:
            start = self.write(f".text\n.globl _start\n_start:\n{machine.start}\n", ".S")
            unjudged = ["-nostdlib", "-Wl,-e,_start", start, *unjudged]
        path = self.new_path()
        run(*_driver(machine, linker), "-static", _NOT_EXECUTABLE_STACK, "-Wl,--discard-none", *flags, *objects,
            *unjudged, "-o", path)
        judged = frozenset(symbol.name for each in objects for symbol in Elf(each).code_symbols())
        return Program(machine, path, judged)

    def assert_exact(self, report, declined=(), lost=(), status=0):
        """Every instruction that ran must be right, but for those in the given places, as for Report.ran."""
        self.assertEqual(report.status, status, "the program's exit status")
        self.assertTrue(report.verdicts, "nothing was judged")
        expected = dict.fromkeys(report.verdicts, "right")
        for verdict, places in (("lost", lost), ("declined", declined)):
            for place in places:
                self.assertTrue(report.ran(place), f"nothing ran in {place}")
                expected.update(dict.fromkeys(report.ran(place), verdict))
        faults = report.describe(address for address in expected if report.verdicts[address] != expected[address])
        if faults:
            self.fail(f"{len(faults)} of {len(expected)} instructions are not as expected:\n" + "\n".join(faults[:30]))

    def filtered(self, text, *options, target=None, warnings=(), assembler="gcc", flags=()):
        """As `inject`, and checks that the code is the same and that a second run changes nothing."""
        output = self.inject(text, *options, target=target, warnings=warnings)
        self.assert_same_code(text, output, *flags, target=target, assembler=assembler)
        triple = getattr(target or self.machine, "triple", target)
        again = cfinject("--target", triple, *options, self.write(output))
        self.assertTrue(again.stdout == output, "a second run changed the text")
        return output

    def check(self, text, *options, target=None, warnings=(), assembler="gcc", flags=(), declined=(), lost=(),
              **linking):
        """The whole round: filter, link, step from main, which returns 0, and `assert_exact`. Returns the Report."""
        building = {"target": target, "assembler": assembler, "flags": flags}
        output = self.filtered(text, *options, warnings=warnings, **building)
        report = step(self.link(output, **building, **linking))
        self.assert_exact(report, declined, lost)
        return report

    def check_words(self, program, *options, declined=(), lost=(), **settings):
        """The same for a Program's code as data words."""
        report = self.step_words(program, *options, **settings)
        self.assert_exact(report, declined, lost)
        return report

    def step_words(self, program, *options, width=None, warnings=()):
        """Steps a Program with the tables that the filter makes from its labels and data words."""
        machine = program.machine
        text, address = as_words(program, width)
        output = self.filtered(text, *options, target=machine, warnings=warnings)
        script = self.write(f"SECTIONS {{ .text {address:#x} : SUBALIGN(1) {{ *(.text) }} }}", ".ld")
        tables = self.new_path()
        run(*_driver(machine, "gcc"), "-static", "-nostdlib", "-Wl,-e,0", "-Wl,--build-id=none",
            "-Wl,--unresolved-symbols=ignore-all", _NOT_EXECUTABLE_STACK, "-T", script,
            self.assemble(output, target=machine), "-o", tables)
        return step(program, tables=tables)
