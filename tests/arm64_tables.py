"""Reads Windows' ARM64 tables from llvm-readobj's listing, as the frame at each instruction."""
import re
from collections import namedtuple

from harness import run

# The CFA is `base` + `offset`; `saves` pairs each register with its offset from the CFA.
Frame = namedtuple("Frame", "base offset saves signed")
LEAF = Frame("sp", 0, frozenset(), False)

_ALIASES = {"fp": "x29", "lr": "x30"}
_TRANSFER = re.compile(r"(?:st|ld)[rp] (\w+)(?:, (\w+))?, \[sp(?:, #(-?\d+))?\](!|, #\d+)?")


def _spell_out(codes):
    """Replaces each "save next" with the pair that follows the one saved before it."""
    spelled = []
    for code in reversed(codes):
        if code.endswith(" next"):
            first, _, offset, moves = _TRANSFER.match(spelled[-1]).groups()
            number = int(first[1:]) + 2
            code = f"stp {first[0]}{number}, {first[0]}{number + 1}, [sp, #{(0 if moves else int(offset)) + 16}]"
        spelled.append(code)
    return spelled[::-1]


def _unwind(codes):
    """Runs codes on symbolic addresses. A save that is read before the frame pointer is measured from sp."""
    base, offset, saves, signed = "sp", 0, {}, False
    fixed_depth = 0
    for code in _spell_out(codes):
        number = int((re.findall(r"#-?(\d+)", code) or [0])[0])
        if transfer := _TRANSFER.match(code):
            for index, name in enumerate(filter(None, transfer.group(1, 2))):
                saves[_ALIASES.get(name, name)] = fixed_depth + (0 if transfer[4] else number) + 8 * index
            growth = number if transfer[4] else 0
        elif re.match(r"(sub|add) sp, (sp, )?#", code):
            growth = number
        elif re.search(r"\b(fp|x29)\b", code):
            base, offset, growth = "x29", -number, 0
        else:
            assert code in ("nop", "pacibsp", "autibsp", "end_c"), code
            signed, growth = signed or code.endswith("ibsp"), 0
        offset += growth
        fixed_depth += growth
    return Frame(base, offset, frozenset((name, at - fixed_depth) for name, at in saves.items()), signed)


def _codes(listing):
    return [line.split(";")[-1].strip() for line in listing.strip().splitlines()][:-1]


def _epilogues(entry, prologue, length):
    """The first instruction and the codes of each."""
    if "ExceptionRecord" not in entry:
        last = [code for code in prologue if not code.startswith("mov")]
    elif "EpiloguePacked: Yes" in entry:
        own = re.search(r"Epilogue \[\n(.*?)\n *\]\n", entry, re.S)
        last = _codes(own[1]) if own else prologue
    else:
        return [(int(start), _codes(codes))
                for start, codes in re.findall(r"StartOffset: (\d+).*?Opcodes \[\n(.*?)\n *\]\n", entry, re.S)]
    return [(length - len(last) - 1, last)]


def frames(path):
    """Maps the offset of each instruction that has an entry to its Frame. All code must be in one section."""
    found = {}
    for entry in run("llvm-readobj-19", "--unwind", path).stdout.split("RuntimeFunction {")[1:]:
        start = int(re.search(r"Function: .*\((0x\w+)\)", entry)[1], 16)
        length = int(re.search(r"FunctionLength: (\d+)", entry)[1]) // 4
        prologue = _codes(re.search(r"Prologue \[\n(.*?)\n *\]\n", entry, re.S)[1])
        states = [_unwind(prologue)] * length
        for done in range(prologue.index("end_c") if "end_c" in prologue else len(prologue)):
            states[done] = _unwind(prologue[len(prologue) - done:])
        for first, codes in _epilogues(entry, prologue, length):
            for done in range(len(codes) + 1):
                states[first + done] = _unwind(codes[done:])
        for index, state in enumerate(states):
            assert start + 4 * index not in found, "entries overlap"
            found[start + 4 * index] = state
    return found
