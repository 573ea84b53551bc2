"""Times cfinject against `as` on the same files, and prints the ratios beside their targets as Markdown.

Each time is the best wall time of several runs, in which the commands of a row take turns. A figure that misses
its target is bold, and makes the exit status 1. DART and DART2 name the Dart 3.12 and 2.17 SDKs.
"""
import argparse
import fnmatch
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inputs import AS_FLAGS, HERE, HOST, INPUTS, SCALED_INPUTS, SCALINGS, eh_frame_size

MIB = 1 << 20
FILTER_TARGETS = {"image": 0.5, "words": 0.5, "mnemonics": 0.33, "small": 1.0}
PIPELINE_TARGETS = {"image": 2.0, "words": 2.0, "mnemonics": 1.45, "small": None}
SCALING_TARGET = 13
EH_FRAME_TARGETS = {"x86_64": 1.06}

Command = list[str | Path]
Pipeline = list[Command]


class Failure(Exception):
    pass


@dataclass(order=True)
class Cost:
    seconds: float
    peak_bytes: int


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder
        self.object = self.folder / "output.o"
        self.missed = False

    def input(self, name: str) -> Path:
        """Another process makes it, as a child's peak memory starts from its parent's."""
        path = self.folder / f"{name}.s"
        if not path.exists() and subprocess.run([sys.executable, "-B", HERE / "inputs.py", name, path]).returncode:
            raise Failure("cannot make the input")
        return path

    def filter(self, triple: str, *arguments: str | Path) -> Command:
        return [self.options.cfinject, "--target", triple, *arguments]

    def assembler(self, triple: str, *arguments: str | Path) -> Command:
        return [f"{triple}-as", *AS_FLAGS.get(triple, []), "-o", self.object, *arguments]

    def run_once(self, pipeline: Pipeline) -> Cost:
        """The output goes to a new file, as the assembler's does."""
        for path in (self.object, self.folder / "output.s"):
            path.unlink(missing_ok=True)
        with open(self.folder / "output.s", "wb") as output, open(self.folder / "messages", "wb") as messages:
            start = time.perf_counter()
            children: list[subprocess.Popen[bytes]] = []
            for command in pipeline:
                source = children[-1].stdout if children else None
                children.append(subprocess.Popen(
                    command, stdin=source, stdout=output if command is pipeline[-1] else subprocess.PIPE,
                    stderr=messages))
                if source:
                    source.close()
            ends = [os.wait4(child.pid, 0) for child in children]
            seconds = time.perf_counter() - start
        for command, (_, status, _) in zip(pipeline, ends):
            if status and not ("--check" in command and os.waitstatus_to_exitcode(status) == 1):
                raise Failure(f"{Path(command[0]).name} failed; see {self.folder / 'messages'}")
        return Cost(seconds, 1024 * max(usage.ru_maxrss for _, _, usage in ends))

    def measure(self, *pipelines: Pipeline) -> list[Cost]:
        rounds: list[list[Cost]] = []
        deadline = time.monotonic() + 1
        while len(rounds) < self.options.runs or time.monotonic() < deadline:
            rounds.append([self.run_once(pipeline) for pipeline in pipelines])
        return [min(costs) for costs in zip(*rounds)]

    def cell(self, figure: float, target: float | None, form: str = "{:.2f}") -> str:
        if target is None:
            return form.format(figure)
        self.missed |= figure > target
        mark = "**" if figure > target else ""
        return f"{mark}{form.format(figure)}{mark} ({form.format(target)})"

    def scfi(self, path: Path) -> str:
        command: Command = [self.options.scfi, "-o", self.object, path]
        try:
            plain, synthesising = self.measure([command], [[*command, "--scfi=experimental"]])
        except Failure:
            return "refuses"
        return self.cell(synthesising.seconds / plain.seconds, None)

    def table_size(self, pipeline: Pipeline) -> int:
        self.run_once(pipeline)
        return eh_frame_size(self.object)

    def eh_frame_ratio(self, name: str, ours: Pipeline) -> str:
        original = self.folder / f"{name}.compiled.s"
        theirs = original.exists() and self.table_size([self.assembler(INPUTS[name].triple, original)])
        return self.cell(self.table_size(ours) / theirs, EH_FRAME_TARGETS.get(name)) if theirs else ""

    def input_row(self, name: str) -> list[str]:
        path, kind, triple = self.input(name), INPUTS[name].kind, INPUTS[name].triple
        size = path.stat().st_size
        both = [self.filter(triple, path), self.assembler(triple)]
        plain, alone, piped = self.measure([self.assembler(triple, path)], both[:1], both)
        return [
            f"{size / 1e6:.1f}", f"{1000 * plain.seconds:.1f}",
            self.cell(alone.seconds / plain.seconds, FILTER_TARGETS[kind]),
            self.cell(piped.seconds / plain.seconds, PIPELINE_TARGETS[kind]),
            self.scfi(path) if self.options.scfi and triple == HOST and kind in ("mnemonics", "small") else "",
            self.cell(alone.peak_bytes / MIB, 32 + 1.5 * size / MIB if kind == "image" else None, "{:.0f}"),
            self.eh_frame_ratio(name, both)]

    def way_row(self, name: str) -> list[str]:
        way, input_name = name.split(":")
        path, kind = self.input(input_name), INPUTS[input_name].kind
        if way == "check" and kind == "mnemonics":
            path = path.with_suffix(".compiled.s")
        plain = [self.assembler(HOST, path)]
        if way == "wrapper":
            folder = subprocess.check_output([self.options.cfinject, "--print-as-dir"], text=True).strip()
            plain = [["gcc", "-c", path, "-o", self.object]]
            ours, target = [[*plain[0], f"-B{folder}"]], PIPELINE_TARGETS[kind]
        elif way == "pipe":
            plain = [["cat", path], self.assembler(HOST)]
            ours, target = [["cat", path], self.filter(HOST)], FILTER_TARGETS[kind]
        else:
            ours, target = [self.filter(HOST, "--check", path)], None
        before, after = self.measure(plain, ours)
        return [f"{1000 * before.seconds:.1f}", self.cell(after.seconds / before.seconds, target)]

    def scaling_row(self, name: str) -> list[str]:
        paths = [self.input(each) for each in SCALED_INPUTS if each.startswith(f"{name.split(':')[1]}-x")]
        small, large = self.measure(*([self.filter(HOST, path)] for path in paths))
        return [f"{1000 * small.seconds:.1f}", self.cell(large.seconds / small.seconds, SCALING_TARGET, "{:.1f}")]

    def table(self, headings: list[str], names: list[str], row: Callable[[str], list[str]]) -> None:
        names = [name for name in names if any(fnmatch.fnmatch(name, glob) for glob in self.options.rows)]
        if not names:
            return
        print(f"| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
        for name in names:
            try:
                cells = [] if self.options.list else row(name)
            except (Failure, FileNotFoundError) as failure:
                cells, self.missed = [f"**{failure}**"], True
            print(f"| {' | '.join([name, *cells])} |", flush=True)
        print()


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["*"], metavar="GLOB", help="the rows to run (default: all)")
    parser.add_argument("--list", action="store_true", help="only name the rows")
    parser.add_argument("--cfinject", default=HERE.parent / "build/cfinject", help="default: build/cfinject")
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build/benchmark", help="keeps the inputs")
    parser.add_argument("--scfi", metavar="AS", help="a GNU as of version 2.42 or later, for --scfi=experimental")
    parser.add_argument("--runs", type=int, default=5, help="the fewest runs of each command (default: 5)")
    benchmark = Benchmark(parser.parse_args())
    benchmark.folder.mkdir(parents=True, exist_ok=True)

    benchmark.table(
        ["Input", "MB", "`as`, ms", "Filter (target)", "`cfinject \\| as` (target)", "`as --scfi`",
         "Peak MiB (target)", "`.eh_frame` / compiler's (target)"], list(INPUTS), benchmark.input_row)
    ways = [f"{way}:{name}" for way in ("pipe", "check", "wrapper") for name in ("dart-15", "x86_64", "100-lines")]
    benchmark.table(["Way", "Plain `as` or `gcc -c`, ms", "Ratio (target)"], ways, benchmark.way_row)
    scalings = [f"scale:{name}" for name in SCALINGS]
    benchmark.table(["Ten times the input", "Filter, ms", "Growth (target)"], scalings, benchmark.scaling_row)
    return int(benchmark.missed)


if __name__ == "__main__":
    sys.exit(main())
