"""Writes the fuzzer's first inputs: pieces of the tests' assembly, and of compiler output for each target."""
import random
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent / "programs"
PIECE = 1500


def pieces(text: bytes, generator: random.Random, count: int) -> list[bytes]:
    starts = [match.start() for match in re.finditer(rb"^[A-Za-z_.]\w*:|^\s*\.macro", text, re.MULTILINE)] or [0]
    chosen = generator.sample(starts, min(count, len(starts)))
    return [text[start:start + PIECE].rpartition(b"\n")[0] + b"\n" for start in chosen]


def compiled(triple: str, *flags: str) -> bytes:
    command = ["clang-19", f"--target={triple}", "-w", "-funwind-tables", "-o-", *flags, PROGRAMS / "frames.c"]
    return subprocess.run(list(map(str, command)), capture_output=True).stdout


def as_words(code: bytes, start: int) -> bytes:
    values = ",".join(map(str, code[start:start + 256]))
    return f".type f,%function\nf:\n.byte {values}\n".encode()


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    generator = random.Random(1)
    triples = re.findall(r'"(\w+-[\w-]+)"', (HERE / "filter_fuzzer.c").read_text().partition("tasks[]")[0])
    seeds = [(0, piece) for path in sorted(PROGRAMS.rglob("*.s")) for piece in pieces(path.read_bytes(), generator, 3)]
    for index, triple in enumerate(triples):
        seeds += [(index, piece) for piece in pieces(compiled(triple, "-S", "-O2"), generator, 16)]
        code = compiled(triple, "-c", "-O2")
        seeds += [(index, as_words(code, start)) for start in range(512, 2560, 256)]
    for number, (index, text) in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(bytes([index, generator.randrange(8)]) + text)


if __name__ == "__main__":
    main()
