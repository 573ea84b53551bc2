"""Rewrites a linked program's code as an image writer would give it: labels and data words, nothing else."""
from collections import Counter

from .elf import Elf
from .layout import Layout

_DIRECTIVES = {1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}


def as_words(program, width=None):
    """Returns the text and its address. It spans the judged functions and whatever lies between them."""
    machine, elf = program.machine, Elf(program.path)
    width = width or machine.word
    section = elf.section(".text")
    code = elf.contents(section)
    functions = [
        function for function in Layout(elf, machine.address_mask).functions
        if 0 <= function.start - section.address < section.size]
    judged = [index for index, function in enumerate(functions) if function.name in program.judged]
    functions = functions[judged[0]:judged[-1] + 1]
    values = {symbol.name: symbol.value for symbol in elf.code_symbols()}
    lines, uses = [".text"], Counter()
    for function, end in zip(functions, [function.start for function in functions[1:]] + [functions[-1].end]):
        if machine.triple.startswith("arm"):
            lines.append(".thumb\n.thumb_func" if values[function.name] & 1 else ".arm")
        # Static functions may share a name. A prefix keeps each `.cold` part with its own.
        lines.append("again." * uses[function.name] + f"{function.name}:")
        uses[function.name] += 1
        body = code[function.start - section.address:end - section.address]
        whole = len(body) - len(body) % width
        for offset in range(0, whole, width):
            lines.append(f"{_DIRECTIVES[width]} {int.from_bytes(body[offset:offset + width], machine.order):#x}")
        lines += [f".byte {byte:#x}" for byte in body[whole:]]
    return "\n".join(lines) + "\n", functions[0].start
