"""Reads the sections, symbols and relocations of an ELF file of any class and byte order."""
import struct
from collections import namedtuple
from functools import cached_property
from pathlib import Path

Section = namedtuple("Section", "name type flags address offset size link info alignment entry_size")
Symbol = namedtuple("Symbol", "name value size type is_global section")

PROGBITS, SYMTAB, RELA, NOBITS, REL = 1, 2, 4, 8, 9
EXECUTABLE = 4
NOTYPE, OBJECT, FUNC, SECTION = range(4)


class Elf:
    def __init__(self, path):
        self.image = Path(path).read_bytes()
        self.wide = self.image[4] == 2
        self.order = "<" if self.image[5] == 1 else ">"
        offset, _, _, _, _, size, count, names = self._unpack("WIHHHHHH", 40 if self.wide else 32)
        rows = [Section(*self._unpack("IIWWWWIIWW", offset + size * index)) for index in range(count)]
        self.sections = [row._replace(name=self._string(rows[names], row.name)) for row in rows]

    def _unpack(self, layout, offset):
        return struct.unpack_from(self.order + layout.replace("W", "Q" if self.wide else "I"), self.image, offset)

    def _string(self, table, offset):
        start = table.offset + offset
        return self.image[start:self.image.index(0, start)].decode(errors="surrogateescape")

    def _entries(self, section, layout):
        for offset in range(section.offset, section.offset + section.size, section.entry_size):
            yield self._unpack(layout, offset)

    def section(self, name):
        return next((section for section in self.sections if section.name == name), None)

    def contents(self, section):
        if section.type == NOBITS:
            return bytes(section.size)
        return self.image[section.offset:section.offset + section.size]

    @cached_property
    def symbols(self):
        """A symbol's `section` is None where it is undefined, absolute or common."""
        symbols = []
        for table in (section for section in self.sections if section.type == SYMTAB):
            for entry in self._entries(table, "IBBHWW" if self.wide else "IWWBBH"):
                name, info, _, index, value, size = entry if self.wide else (entry[0], *entry[3:], *entry[1:3])
                section = self.sections[index] if 0 < index < len(self.sections) else None
                name = section.name if info & 15 == SECTION else self._string(self.sections[table.link], name)
                symbols.append(Symbol(name, value, size, info & 15, info >> 4 != 0, section))
        return symbols

    def code_symbols(self):
        """The labels in executable sections, without the mapping symbols of ARM and RISC-V."""
        return [
            symbol for symbol in self.symbols
            if symbol.section and symbol.section.flags & EXECUTABLE and symbol.type != SECTION
            and symbol.name and not (symbol.type == NOTYPE and symbol.name[:2] in ("$a", "$d", "$t", "$x"))
        ]

    def functions(self):
        """Maps the name of each function symbol to the symbol."""
        return {symbol.name: symbol for symbol in self.code_symbols() if symbol.type == FUNC}

    def relocations(self, section):
        """As (offset, type, symbol name, addend if the format has one)."""
        found = []
        for table in self.sections:
            if table.type in (REL, RELA) and self.sections[table.info] == section:
                for offset, info, *addend in self._entries(table, "WWW" if table.type == RELA else "WW"):
                    symbol, kind = divmod(info, 1 << (32 if self.wide else 8))
                    found.append((offset, kind, self.symbols[symbol].name, *addend))
        return found
