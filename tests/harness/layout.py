"""Says which function an address of a linked file lies in."""
from bisect import bisect_right
from collections import namedtuple

from .elf import FUNC, OBJECT

Function = namedtuple("Function", "start end name")


def is_private(name):
    return name.startswith((".L", "$L", "$tmp", "$func_", "$BB"))


class Layout:
    """A sized function symbol spans its size; any other label that is not private runs up to the next."""

    def __init__(self, elf, address_mask):
        symbols = elf.code_symbols()
        self.labels = {symbol.name: symbol.value & address_mask for symbol in symbols}
        symbols = [symbol for symbol in symbols if symbol.type != OBJECT and not is_private(symbol.name)]
        symbols.sort(key=lambda symbol: (symbol.value & address_mask, -symbol.size, symbol.type != FUNC))
        self.functions = []
        covered = 0
        for symbol in symbols:
            start = symbol.value & address_mask
            if start < covered:
                continue
            if self.functions and self.functions[-1].end > start:
                self.functions[-1] = self.functions[-1]._replace(end=start)
            end = start + symbol.size if symbol.size else symbol.section.address + symbol.section.size
            self.functions.append(Function(start, end, symbol.name))
            covered = start + (symbol.size or 1)
        self._starts = [function.start for function in self.functions]

    def function_at(self, address):
        index = bisect_right(self._starts, address) - 1
        return self.functions[index] if index >= 0 and address < self.functions[index].end else None
