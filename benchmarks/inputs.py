"""The benchmark's inputs. `python3 inputs.py NAME PATH` makes one."""
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import generated

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests"))
from harness import MACHINES, Elf, Program, as_words, strip_unwind  # type: ignore[import]  # noqa: E402

HOST = "x86_64-linux-gnu"
ISAS = ["x86_64", "i386", "aarch64", "arm", "thumb", "riscv64", "mipsel", "s390x"]
AS_FLAGS = {"mipsel-linux-gnu": ["-mips32r2", "-mfpxx", "-KPIC"], "riscv64-linux-gnu": ["-fpic"]}


@dataclass(frozen=True)
class Input:
    kind: str  # "image", "words", "mnemonics" or "small": it picks the targets
    make: Callable[[Path], str]  # returns the text; the folder is for the compilers' files, and lasts
    triple: str = HOST


def run(*command: object) -> None:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stderr[-2000:]}")


def dart_sdk(variable: str) -> Path:
    return Path(os.environ.get(variable) or sys.exit(f"{variable} does not name a Dart SDK"))


def snapshot(sdk: Path, kernel: Path) -> str:
    text = kernel.with_suffix(".s")
    run(sdk / "bin/utils/gen_snapshot", "--snapshot_kind=app-aot-assembly", f"--assembly={text}", kernel)
    return text.read_text()


def dart(count: int, _: Path) -> str:
    sdk = dart_sdk("DART")
    with tempfile.TemporaryDirectory() as name:
        source, kernel = Path(name, "main.dart"), Path(name, "main.dill")
        shutil.copy(HERE / "server.dart", name)
        source.write_text(generated.dart_program(count))
        run(sdk / "bin/dartaotruntime", sdk / "bin/snapshots/gen_kernel_aot.dart.snapshot", "--aot", "-o", kernel,
            "--platform", sdk / "lib/_internal/vm_platform_product.dill", "-Ddart.vm.product=true", source)
        return snapshot(sdk, kernel)


def dart_tool(_: Path) -> str:
    """The `dart` command itself, which the 2.17 SDK ships as a kernel file."""
    sdk = dart_sdk("DART2")
    platform = sdk / "lib/_internal/vm_platform_strong_product.dill"
    with tempfile.TemporaryDirectory() as name:
        linked, kernel, source = Path(name, "linked.dill"), Path(name, "main.dill"), Path(name, "main.dart")
        linked.write_bytes(platform.read_bytes() + (sdk / "bin/snapshots/dartdev.dill").read_bytes())
        source.write_text("main() {}\n")
        run(sdk / "bin/dart", sdk / "bin/snapshots/gen_kernel.dart.snapshot", "--platform", platform, "--aot",
            "--from-dill", linked, "-o", kernel, source)
        return snapshot(sdk, kernel)


def mono(_: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        run("mono", f"--aot=asmonly,outfile={name}/image.s", "/usr/lib/mono/4.5/mscorlib.dll")
        return Path(name, "image.s").read_text()


def compiled(name: str, compiler: list[str], folder: Path) -> Path:
    """libraries.c, with the compiler's own directives."""
    path = folder / f"{name}.compiled.s"
    if not path.exists():
        run(*compiler, "-O3", "-funroll-loops", "-fasynchronous-unwind-tables", "-w", "-S", HERE / "libraries.c",
            "-o", path.with_suffix(".part"))
        path.with_suffix(".part").rename(path)
    return path


def mnemonics(name: str, compiler: list[str], folder: Path) -> str:
    return str(strip_unwind(compiled(name, compiler, folder).read_text()))


def gcc(isa: str) -> list[str]:
    return [MACHINES[isa].gcc, *MACHINES[isa].flags]


def words(isa: str, folder: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        unit, program = Path(name, "libraries.o"), Path(name, "libraries")
        run(*gcc(isa), "-c", compiled(isa, gcc(isa), folder), "-o", unit)
        run(*gcc(isa), "-static", unit, "-lm", "-o", program)
        # The linker puts main and the cold parts elsewhere, among the C library's code.
        names = {symbol.name for symbol in Elf(unit).code_symbols() if ".cold" not in symbol.name} - {"main"}
        return str(as_words(Program(MACHINES[isa], program, frozenset(names)), 4)[0])


def sized(make: Callable[[int], str], count: int, _: Path) -> str:
    return make(count)


def eh_frame_size(path: Path) -> int:
    sections = Elf(path).sections if path.read_bytes()[:4] == b"\x7fELF" else []
    return int(sum(section.size for section in sections if section.name == ".eh_frame"))


def compiler_input(name: str, compiler: list[str], triple: str = HOST) -> Input:
    return Input("mnemonics", partial(mnemonics, name, compiler), triple)


INPUTS = {
    "dart-15": Input("image", partial(dart, 1900)),
    "dart-75": Input("image", partial(dart, 16000)),
    "dart-2.17-tool": Input("image", dart_tool),
    "mono": Input("image", mono),
    **{f"{isa}-words": Input("words", partial(words, isa), MACHINES[isa].triple) for isa in ISAS},
    **{isa: compiler_input(isa, gcc(isa), MACHINES[isa].triple) for isa in ISAS},
    "x86_64-clang": compiler_input("x86_64-clang", ["clang-19", "-fno-addrsig"]),
    "x86_64-intel": compiler_input("x86_64-intel", ["gcc", "-masm=intel"]),
    "x86_64-debug": compiler_input("x86_64-debug", ["gcc", "-g"]),
    "win64": compiler_input("win64", ["x86_64-w64-mingw32-gcc", "-idirafter/usr/include"], "x86_64-w64-mingw32"),
    "macros": Input("mnemonics", lambda _: generated.macro_calls(5000)),
    "functions": Input("mnemonics", lambda _: generated.functions(3000)),
    "100-lines": Input("small", lambda _: generated.functions(2)),
}

SCALINGS = {
    "functions": generated.functions,
    "one-function": lambda count: generated.functions(1, 4 * count),
    "one-line": generated.one_line,
}

SCALED_INPUTS = {
    f"{name}-x{factor}": Input("mnemonics", partial(sized, make, 1000 * factor))
    for name, make in SCALINGS.items() for factor in (1, 10)
}

if __name__ == "__main__":
    destination = Path(sys.argv[2])
    destination.with_suffix(".part").write_text((INPUTS | SCALED_INPUTS)[sys.argv[1]].make(destination.parent))
    destination.with_suffix(".part").rename(destination)
