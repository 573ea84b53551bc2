"""Compiled ARM and Thumb code, stepped under QEMU against its DWARF tables."""
import re

from compiled import CompiledCase
from harness import MACHINES, PROGRAMS, Elf, run, strip_unwind

ARM, THUMB = MACHINES["arm"], MACHINES["thumb"]
IOS = "armv7-apple-ios"


class Compiled(CompiledCase):
    # Without -funwind-tables, clang saves nothing in a function that never returns.
    def test_arm(self):
        self.check_frames("gcc -O2", "gcc -O1 -mapcs-frame -fno-omit-frame-pointer -fno-pic",
                          "clang -O2 -funwind-tables -fno-omit-frame-pointer", target=ARM)

    def test_thumb(self):
        self.check_frames("gcc -O0", "gcc -O2", "clang -Os -funwind-tables", target=THUMB)

    def test_thumb_1(self):
        for compiler, flag in (("gcc", "-fno-jump-tables"), ("clang", "-funwind-tables")):
            with self.subTest(compiler):
                text = self.compile(PROGRAMS / "frames.c", "-O2", "-march=armv6", "-mfloat-abi=soft", flag,
                                    target=THUMB, compiler=compiler)
                # Its floats pass in core registers, as those of libgcc's helpers always do.
                building = {"target": THUMB, "assembler": compiler, "unjudged": ["-lgcc", "-Wl,--no-warn-mismatch"]}
                self.check(strip_unwind(text), **building)
                self.check_words(self.link(strip_unwind(text), **building))

    def test_big_endian_words_mean_what_their_mnemonics_do(self):
        for mode in ("-marm", "-mthumb"):
            with self.subTest(mode):
                source = "int f(int (*g)(void *)) { char room[70000]; return g(room) ? g(0) + 1 : 0; }"
                building = {"target": ARM, "flags": ["-mbig-endian", mode]}
                text = strip_unwind(self.compile(source, "-O2", *building["flags"], target=ARM))
                elf = Elf(self.assemble(text, *building["flags"], target=ARM))
                code = ",".join(map(str, elf.contents(elf.section(".text"))))
                words = f".{mode[2:]}\n.type f, %function\nf: .byte {code}\n"
                outputs = [self.inject(each, target="armeb-linux-gnueabihf") for each in (text, words)]
                objects = [self.assemble(each, *building["flags"], target=ARM) for each in outputs]
                tables = [run(f"{ARM.prefix}-readelf", "-wF", "-u", each).stdout for each in objects]
                self.assertRegex(tables[0], r"r13\+700\d\d")
                self.assertEqual(*(re.sub(r"at offset \w+", "", table) for table in tables))

    def test_ios_gets_dwarf_alone(self):
        for mode in ("-marm", "-mthumb"):
            with self.subTest(mode):
                # A new section moves `__bss`, and Mach-O writes addresses into the code.
                text = self.compile(PROGRAMS / "frames.c", "-O2", mode, "-fno-zero-initialized-in-bss", target=IOS,
                                    compiler="clang")
                output = self.filtered(text, target=IOS, assembler="clang")
                tables = run("llvm-dwarfdump-19", "--eh-frame", self.assemble(output, target=IOS, assembler="clang"))
                functions = re.findall(r"^_\w+:", text.split("__DATA")[0], re.M)
                self.assertEqual(tables.stdout.count(" FDE "), len(functions))
                self.assertIn("CFA=R7+8: R7=[CFA-8], LR=[CFA-4]", tables.stdout)
