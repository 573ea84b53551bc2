"""What the end-to-end tests share. tests/README.md shows how to use it."""
from .case import TestCase, strip_unwind
from .elf import Elf
from .machines import MACHINES, Machine
from .stepper import Program, Report, step, watch
from .tracees import NativeTracee
from .tools import CFINJECT, PROGRAMS, ROOT, cfinject, missing, requires, run
from .words import as_words

__all__ = [
    "CFINJECT", "Elf", "MACHINES", "Machine", "NativeTracee", "PROGRAMS", "Program", "ROOT", "Report", "TestCase",
    "as_words", "cfinject", "missing", "requires", "run", "step", "strip_unwind", "watch",
]
