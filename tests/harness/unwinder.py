"""Reads DWARF unwind tables with libdw, the reader that perf uses, and evaluates the rules it gives."""
import ctypes
import operator
from collections import namedtuple
from ctypes import POINTER, byref, c_int, c_size_t, c_uint8, c_uint64, c_void_p
from functools import cache

from .tools import missing

# `registers` maps a DWARF number to SAME, UNDEFINED or a location expression, a list of (atom, number, number).
Rule = namedtuple("Rule", "cfa return_column registers")
SAME, UNDEFINED = "same", "undefined"

(_DEREF, _DUP, _DROP, _SWAP, _PLUS_UCONST, _LIT0, _REG0, _BREG0, _REGX, _BREGX, _CALL_FRAME_CFA, _STACK_VALUE) = (
    0x06, 0x12, 0x13, 0x16, 0x23, 0x30, 0x50, 0x70, 0x90, 0x92, 0x9c, 0x9f)
_CONSTANTS = range(0x08, 0x12)
_BINARY = {0x1a: operator.and_, 0x1c: operator.sub, 0x1e: operator.mul, 0x21: operator.or_, 0x22: operator.add,
           0x24: operator.lshift}


class _Operation(ctypes.Structure):
    _fields_ = [("atom", c_uint8), ("number", c_uint64), ("number2", c_uint64), ("offset", c_uint64)]


@cache
def _libdw():
    try:
        library = ctypes.CDLL("libdw.so.1")
    except OSError:
        missing("libdw")
    for name in ("elf_memory", "dwarf_begin_elf", "dwarf_getcfi", "dwarf_getcfi_elf"):
        getattr(library, name).restype = c_void_p
    library.elf_version(1)
    return library


def _expression(operations, count):
    return [(each.atom, each.number, each.number2) for each in operations[:count.value]]


class _View:
    """The .eh_frame of a linked file and, for addresses that it does not cover, the .debug_frame."""

    def __init__(self, path, machine, shown_machine):
        library = _libdw()
        self._columns = (machine.stack_pointer, *machine.preserved)
        self._image = ctypes.create_string_buffer(path.read_bytes())
        if shown_machine:
            self._image[18:20] = shown_machine.to_bytes(2, machine.order)
        self._elf = c_void_p(library.elf_memory(self._image, c_size_t(len(self._image))))
        self._dwarf = c_void_p(library.dwarf_begin_elf(self._elf, 0, None))
        self._sections = [c_void_p(library.dwarf_getcfi_elf(self._elf)), c_void_p(library.dwarf_getcfi(self._dwarf))]

    def close(self):
        _libdw().dwarf_cfi_end(self._sections[0])
        _libdw().dwarf_end(self._dwarf)
        _libdw().elf_end(self._elf)

    def rule_at(self, address):
        """None where no entry covers the address, or libdw rejects the entry."""
        library, frame = _libdw(), c_void_p()
        if all(library.dwarf_cfi_addrframe(each, c_uint64(address), byref(frame)) for each in self._sections):
            return None
        operations, count = POINTER(_Operation)(), c_size_t()
        library.dwarf_frame_cfa(frame, byref(operations), byref(count))
        column = library.dwarf_frame_info(frame, None, None, None)
        registers = {number: self._register(frame, number) for number in (column, *self._columns)}
        rule = Rule(_expression(operations, count), column, registers)
        library.free(frame)
        return rule

    @staticmethod
    def _register(frame, number):
        room, operations, count = (_Operation * 3)(), POINTER(_Operation)(), c_size_t()
        _libdw().dwarf_frame_register(frame, c_int(number), room, byref(operations), byref(count))
        return _expression(operations, count) or (UNDEFINED if operations else SAME)


class Tables:
    """libdw gives a register with no rule its back end's default, which for some preserved ones is "undefined":
    rbx, ARM's r9, and all of MIPS, which has no back end. So the file is also read as if for another machine.
    """

    def __init__(self, path, machine):
        self._views = [_View(path, machine, number) for number in machine.libdw_views]

    def close(self):
        for view in self._views:
            view.close()

    def rule_at(self, address):
        rule = self._views[0].rule_at(address)
        for other in (view.rule_at(address) for view in self._views[1:] if rule):
            rule.registers.update(
                {number: other.registers[number] for number, found in rule.registers.items() if found == UNDEFINED})
        return rule


def evaluate(expression, state, cfa=None):
    """Returns the result, and whether it is the wanted value itself and not its address."""
    stack = []
    for atom, first, second in expression:
        if atom == _REGX or _REG0 <= atom < _REG0 + 32:
            return state.register(first if atom == _REGX else atom - _REG0), True
        if atom == _STACK_VALUE:
            return stack[-1], True
        if atom == _CALL_FRAME_CFA:
            value = cfa
        elif atom == _BREGX:
            value = state.register(first) + second
        elif _BREG0 <= atom < _BREG0 + 32:
            value = state.register(atom - _BREG0) + first
        elif _LIT0 <= atom < _LIT0 + 32:
            value = atom - _LIT0
        elif atom in _CONSTANTS:
            value = first
        elif atom == _PLUS_UCONST:
            value = stack.pop() + first
        elif atom == _DEREF:
            value = state.load(stack.pop())
        elif atom == _DUP:
            value = stack[-1]
        elif atom == _SWAP:
            value = stack.pop(-2)
        elif atom == _DROP:
            stack.pop()
            continue
        else:
            value = _BINARY[atom](stack.pop(-2), stack.pop())
        stack.append(value & state.mask)
    return stack[-1], False
