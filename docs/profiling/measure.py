#!/usr/bin/env python3
"""Profiles samples/dart/chain.dart without and with cfinject, counts the true call chains, and draws both.

DART names the Dart 3 SDK. The exit status is 1 if under 99.9% of the chains are true with cfinject.
"""
import argparse
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import flame

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parents[1] / "samples/dart"
CALLERS = {
    "wave": "signal", "decay": "signal", "signal": "synthesise", "synthesise": "simulate",
    "mix": "scramble", "scramble": "checksum", "checksum": "simulate", "simulate": "main",
}


class Frame(NamedTuple):
    name: str
    file: str

    @property
    def is_dart(self) -> bool:
        return self.file.startswith("chain.")


Stack = list[Frame]  # innermost first


def output_of(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def record(folder: str, data: str, options: argparse.Namespace) -> list[Stack]:
    """The samples that fell in Dart code or in the C library's mathematics."""
    output_of("make", "-C", folder, "-f", SAMPLE / "Makefile", f"VPATH={SAMPLE}", data,
              f"CFINJECT={options.cfinject.resolve()}", f"ARGUMENTS={options.steps}")
    script = output_of("perf", "script", "-i", Path(folder, data), "--no-inline", "-F", "ip,sym,dso")
    stacks = [
        [Frame(name, Path(path).name) for name, path in re.findall(r"^\s*\w+ (.*) \((.*)\)$", sample, re.M)]
        for sample in script.split("\n\n")]
    return [stack for stack in stacks if stack and (stack[0].is_dart or stack[0].file.startswith("libm."))]


def is_true(stack: Stack) -> bool:
    """It must follow CALLERS up to main, enter Dart through the VM's stub, and begin where a thread does."""
    names = [frame.name for frame in itertools.dropwhile(lambda frame: frame.file.startswith("libm."), stack)]
    if not stack[0].is_dart and names[:1] not in (["wave"], ["decay"]):
        return False
    if any(CALLERS.get(name, caller) != caller for name, caller in zip(names, names[1:])):
        return False
    return "stub InvokeDartCode" in names and stack[-1].file.startswith("libc.")


def labels(stack: Stack) -> list[str]:
    """Outermost first. A run of frames in the runtime or a library is drawn as one."""
    def label(frame: Frame) -> str:
        mathematics = frame.file.startswith("libm.") and re.search("sin|exp", frame.name)
        return frame.name if frame.is_dart else mathematics[0] if mathematics else f"[{frame.file.strip('[]')}]"
    return [name for name, _ in itertools.groupby(map(label, reversed(stack)))]


def share(stacks: list[Stack]) -> float:
    return sum(map(is_true, stacks)) / len(stacks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cfinject", type=Path, default=HERE.parents[1] / "build/cfinject")
    parser.add_argument("--steps", type=int, default=100_000_000, help="how long the program runs")
    parser.add_argument("--output", type=Path, default=HERE, help="the folder for without.svg and with.svg")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = {"without": record(folder, "chain.plain.perf", options), "with": record(folder, "chain.perf", options)}

    graphs = {name: flame.merge((labels(stack), is_true(stack)) for stack in stacks) for name, stacks in runs.items()}
    print("| True chains | In Dart code | In `sin` and `exp` | All |\n|---|--:|--:|--:|")
    for name, stacks in runs.items():
        groups = [[stack for stack in stacks if stack[0].is_dart == wanted] for wanted in (True, False)] + [stacks]
        print(f"| {name.title()} cfinject |", *(f"{share(group):.2%} of {len(group):,} |" for group in groups))
        title = f"{name.title()} cfinject: {share(stacks):.1%} of samples have the true call chain"
        (options.output / f"{name}.svg").write_text(flame.draw(graphs[name], title, graphs["with"].height()))
    return int(share(runs["with"]) < 0.999)


if __name__ == "__main__":
    sys.exit(main())
