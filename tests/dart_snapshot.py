"""Judges the filter on an ELF snapshot that Dart's compiler made for AArch64, ARM or RISC-V.

The snapshot's code is laid out as Dart's assembly writer does it, and filtered. Prints how many functions have a
rule at every instruction. Given the AArch64 runtime, also steps the snapshot under QEMU with those rules.
"""
import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from harness import MACHINES, Elf, Program, cfinject, run
from harness.stepper import watch
from harness.tracees import QemuTracee

DART_MACHINES = {
    "aarch64": replace(MACHINES["aarch64"], stack_pointer=15, preserved=(29,)),
    "arm": replace(MACHINES["arm"], preserved=(11,)),
    "riscv64": replace(MACHINES["riscv64"], preserved=(8,)),
}
BLANKETS = {
    "aarch64": [".cfi_def_cfa x29, 16", ".cfi_offset x30, -8", ".cfi_offset x29, -16"],
    "arm": [".cfi_def_cfa r11, 8", ".cfi_offset lr, -4", ".cfi_offset r11, -8",
            ".fnstart", ".save {r11, lr}", ".setfp r11, sp, #0"],
    "riscv64": [".cfi_def_cfa fp, 0", ".cfi_offset ra, -8", ".cfi_offset fp, -16"],
}
IMAGE = "_kDartIsolateSnapshotInstructions"


def words(code, width):
    whole = len(code) - len(code) % width
    directive = ".quad" if width == 8 else ".long"
    for offset in range(0, whole, width):
        yield f"{directive} {int.from_bytes(code[offset:offset + width], 'little'):#0{2 + 2 * width}x}"
    if code[whole:]:
        yield ".byte " + ", ".join(f"{byte:#04x}" for byte in code[whole:])


def as_dart_writes_it(elf, isa):
    section = elf.section(".text")
    code, width = elf.contents(section), DART_MACHINES[isa].word
    functions = sorted((symbol.value - section.address, symbol.size, symbol.name)
                       for symbol in elf.code_symbols() if not symbol.is_global)
    lines = [".text", f".globl {IMAGE}", ".balign 64, 0", f"{IMAGE}:", *words(code[:functions[0][0]], width),
             ".cfi_startproc", *BLANKETS[isa]]
    uses = Counter()
    for (start, size, name), end in zip(functions, [each[0] for each in functions[1:]] + [len(code)]):
        uses[name] += 1
        label = json.dumps(name if uses[name] == 1 else f"{name} (#{uses[name]})")
        lines += [f"{label}:", f".size {label}, {size}", f".type {label}, %function",
                  *words(code[start:start + size], width), *words(code[start + size:end], width)]
    lines += [".fnend"] * (isa == "arm")
    return "\n".join([*lines, ".cfi_endproc", f".size {IMAGE}, {len(code)}", f".type {IMAGE}, %object", ""])


class DartTracee(QemuTracee):
    """Steps the thread that runs Dart code, and passes over its calls to the runtime."""

    def load_address(self, path):
        maps = Path(f"/proc/{self._process.pid}/maps").read_text().splitlines()
        fields = next(line.split() for line in maps if line.endswith(str(path)))
        return int(fields[0].split("-")[0], 16) - int(fields[2], 16)

    def _ask(self, request):
        reply = super()._ask(f"vCont;s:{self.thread}" if request == "s" else request)
        if stop := re.match(r"T..thread:(\w+)", reply):
            self.thread = stop[1]
        return reply

    def run_to_first(self, *addresses):
        for address in addresses:
            self._ask(f"Z0,{address:x},4")
        self._resume("c")
        if self.status is None:
            for address in addresses:
                self._ask(f"z0,{address:x},4")

    def step(self):
        super().step()
        if self.status is not None or self.pc in self.image:
            return
        frame, back = self.registers[29:31]
        self.run_to_first(back, self.throw)
        # The runtime may run Dart code that makes the same call.
        while self.status is None and self.pc == back and self.registers[29] != frame:
            super().step()
            self.run_to_first(back, self.throw)


def step_snapshot(arguments, elf, tables):
    machine = DART_MACHINES["aarch64"]
    machine = replace(machine, qemu=(*machine.qemu, "-L", f"/usr/{machine.prefix}"))
    runtime, snapshot, section = arguments.runtime.resolve(), arguments.snapshot.resolve(), elf.section(".text")
    labels = {symbol.name: symbol.value for symbol in elf.code_symbols()}
    loaded = re.search(r"(\w+) T Dart_CreateIsolateGroup$", run(f"{machine.prefix}-nm", "-D", runtime).stdout, re.M)
    with closing(DartTracee(machine, [str(runtime), str(snapshot), *arguments.arguments])) as tracee:
        tracee.run_to_first(tracee.load_address(runtime) + int(loaded[1], 16))
        bias = tracee.load_address(snapshot)
        tracee.image = range(bias + section.address, bias + section.address + section.size)
        tracee.throw = bias + labels["stub JumpToFrame"]
        tracee.run_to_first(*(bias + each.value for each in elf.code_symbols() if each.name == arguments.start))
        report = watch(Program(machine, snapshot, frozenset(labels)), tracee, tables, arguments.steps, bias)
    print(f"stepped in {len(report.by_function())} functions:", dict(Counter(report.verdicts.values())))
    print(*report.describe(report.addresses("wrong", "missing", "lost", "declined"))[:40], sep="\n")
    return not report.verdicts or bool(report.addresses("wrong", "missing", "lost"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("isa", choices=DART_MACHINES)
    parser.add_argument("snapshot", type=Path)
    parser.add_argument("runtime", type=Path, nargs="?")
    parser.add_argument("arguments", nargs="*", help="for the Dart program")
    parser.add_argument("--start", default="main", help="the function to step")
    parser.add_argument("--steps", type=int, default=300_000)
    arguments = parser.parse_args()
    machine, elf = DART_MACHINES[arguments.isa], Elf(arguments.snapshot)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = cfinject("--target", machine.triple, "--report", folder / "report.json",
                          input=as_dart_writes_it(elf, arguments.isa))
        print(result.stderr, end="", file=sys.stderr)
        functions = json.loads((folder / "report.json").read_text())["functions"]
        others = [function for function in functions if function["status"] != "exact"]
        print(f"{len(functions) - len(others)} of {len(functions)} functions have a rule at every instruction")
        print(*(f"  {function['name']}: {function['status']}" for function in others), sep="\n")
        failed = bool(result.returncode or result.stderr)
        run(f"{machine.prefix}-as", "-o", folder / "tables.o", input=result.stdout)
        if arguments.runtime:
            run(f"{machine.prefix}-ld", f"-Ttext={elf.section('.text').address:#x}", "-e0", folder / "tables.o",
                "-o", folder / "tables")
            failed |= step_snapshot(arguments, elf, folder / "tables")
    return failed


if __name__ == "__main__":
    sys.exit(main())
