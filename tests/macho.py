"""Links Mach-O with lld, and runs it with no Mac: its sections move into an ELF file, at their own addresses."""
import re

from harness import Program, TestCase, run, step

DWARF_MODES = {"arm64": 3, "x86_64": 4}  # of a compact encoding


class MachOTestCase(TestCase):
    """A subclass names a `triple`, and the `machine` that runs its code."""
    triple = ""

    def apple_filtered(self, text, *options, **checks):
        return self.filtered(text, *options, target=self.triple, assembler="clang", **checks)

    def apple_link(self, text, *flags):
        path, platform = self.new_path(), "ios" if "-ios" in self.triple else "macos"
        run("ld64.lld-19", "-arch", self.triple.split("-")[0], "-platform_version", platform, "11", "11", "-o", path,
            *flags, self.assemble(text, target=self.triple, assembler="clang"))
        return path

    def code_symbols(self, path):
        listing = run("llvm-objdump-19", "-t", path).stdout
        rows = re.findall(r"^(\w+) .* __TEXT,__text\s+(?:\.hidden )?(.+)$", listing, re.M)
        return {name: int(address, 16) for address, name in rows if name != "__mh_execute_header"}

    def encodings(self, path):
        """Maps addresses, from the start of the image, to their compact encodings."""
        listing = run("llvm-objdump-19", "--unwind-info", path).stdout
        rows = re.findall(r"function offset=(\w+), encoding(?:\[\d+\])?=(\w+)", listing)
        return {int(address, 16): int(encoding, 16) for address, encoding in rows}

    def assert_only_dwarf(self, path):
        modes = {encoding >> 24 & 15 for encoding in self.encodings(path).values() if encoding}
        self.assertEqual(modes, {DWARF_MODES[self.triple.split("-")[0]]})

    def as_elf(self, path):
        image, symbols = path.read_bytes(), self.code_symbols(path)
        commands = run("llvm-objdump-19", "--macho", "-p", path).stdout
        lines, flags = [], []
        sections = re.findall(r"sectname (\w+)\n.*\n +addr (\w+)\n +size (\w+)\n +offset (\d+)", commands)
        for name, *numbers in sections:
            name += "" if name in ("__text", "__eh_frame") else numbers[0]  # two segments may use one name
            address, size, offset = (int(number, 0) for number in numbers)
            contents = self.new_path()
            contents.write_bytes(image[offset:offset + size] if offset else bytes(size))
            lines.append(f'.section {name}, "{"awx" if name == "__text" else "aw"}"\n.L{name}: .incbin "{contents}"')
            flags.append(f"-Wl,--section-start={name}={address:#x}")
            if name == "__text":
                lines += [f'.set "{symbol}", .L__text + {value - address}' for symbol, value in symbols.items()]
        text = "\n".join([*lines, ".globl main", f".set main, {symbols['_main']}", ""])
        program = self.link(text, flags=flags)
        run(f"{self.machine.prefix}-objcopy", "--rename-section", "__eh_frame=.eh_frame", program.path)
        return Program(self.machine, program.path, frozenset(symbols))

    def check_apple(self, text, *options):
        """As `check`, and the linker must have kept every function's DWARF entry."""
        output = self.apple_filtered(text, *options)
        path = self.apple_link(output, "-pagezero_size", "0x1000000", "-no_fixup_chains")
        self.assert_only_dwarf(path)
        self.assert_exact(step(self.as_elf(path), entry="_main"))
