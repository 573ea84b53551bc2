"""Dart's images for AArch64, where x15 is the stack pointer, in the layout of 2017; and stubs of today."""
import re
import unittest
from dataclasses import replace

from dart_snapshot import DART_MACHINES, words
from harness import MACHINES, PROGRAMS, Elf, TestCase, run, step, strip_unwind
from macho import MachOTestCase

BREAKPOINT = bytes.fromhex("000020d4")
HEADER_SIZE = 32

# The same C function for every call; it leaves x15 alone so that the stepper can see it return.
QUIET_HOST = """
.text
.globl {main}
{main}: adr x0, 1f
b {entry}
1: ret
"""

# Prints the return addresses that libgcc finds, a line for each call from the image.
TRACING_HOST = """
#include <stdio.h>
#include <unwind.h>
int Precompiled_Stub_InvokeDartCode(void (*)(void));
static _Unwind_Reason_Code print(struct _Unwind_Context *context, void *unused) {
  printf("%lx ", (unsigned long)_Unwind_GetIP(context) - 1);
  return _URC_NO_REASON;
}
static void trace(void) { _Unwind_Backtrace(print, 0), puts(""); }
int main(void) { return Precompiled_Stub_InvokeDartCode(trace) + fflush(stdout); }
"""


def name_in_2017(name):
    return f"Precompiled_Stub_{name}" if name[0].isupper() else f"Precompiled_{name}_7"


def image_of_2017(test, apple=False):
    """One blanket rule, no .type or .size, and an object header before each function."""
    source = (PROGRAMS / "dart_aarch64.s").read_text()
    source = re.sub(r"^(?=[A-Za-z]\w+:)", f".balign 32\n.skip {HEADER_SIZE}\n", source, flags=re.M)
    source = re.sub(r"^\.balign 32", ".balignl 32, 0xd4200000", source, flags=re.M)
    elf = Elf(test.assemble(source, target=MACHINES["aarch64"]))
    code = elf.contents(elf.section(".text"))
    symbols = sorted((symbol.value, symbol.name) for symbol in elf.code_symbols())
    lines = [".text", ".globl _kDartVmSnapshotInstructions, Precompiled_Stub_InvokeDartCode", ".balign 4096, 0",
             "_kDartVmSnapshotInstructions:", f".quad {len(code) + 32:#x}", *[".quad 0"] * 3, ".cfi_startproc",
             ".cfi_def_cfa x29, 0", ".cfi_offset x29, 0", ".cfi_offset x30, 8", ".cfi_escape 0x10, 31, 2, 0x23, 16"]
    ends = [start - HEADER_SIZE for start, _ in symbols[1:]] + [len(code)]
    for number, ((start, name), end) in enumerate(zip(symbols, ends)):
        lines += [f".quad {0x100019 + (end - start << 4):#x}", f".quad {end - start:#x}", ".quad 0", ".quad 0",
                  f"{name_in_2017(name)}:", f".Lcode{number}:", *words(code[start:end], 8)]
    return "\n".join([*lines, ".cfi_endproc", ".const" if apple else ".section .rodata", ".quad 0", ""])


class Elf2017(TestCase):
    machine = DART_MACHINES["aarch64"]

    def quiet_program(self, text, machine):
        host = self.write(QUIET_HOST.format(main="main", entry="Precompiled_Stub_InvokeDartCode"))
        return self.link(text, target=machine, unjudged=[host])

    def test_dart_code_is_exact_where_the_blanket_rule_is_not(self):
        text = image_of_2017(self)
        reports = [step(self.quiet_program(each, self.machine), entry=name_in_2017("program"))
                   for each in (text, self.filtered(text), self.filtered(text, assembler="clang"))]
        self.assertTrue(reports[0].addresses("wrong"))
        for report in reports[1:]:
            self.assert_exact(report)
            self.assertEqual(len(report.by_function()), 8)

    def test_the_stub_that_c_calls_restores_its_registers(self):
        report = step(self.quiet_program(self.inject(image_of_2017(self)), MACHINES["aarch64"]))
        self.assertEqual(set(report.by_function()["Precompiled_Stub_InvokeDartCode"]), {"right"})

    def test_libgcc_walks_from_c_through_dart_to_c(self):
        program = self.link(self.inject(image_of_2017(self)), unjudged=[self.write(TRACING_HOST, ".c")], libc=True)
        functions = Elf(program.path).functions().values()
        stacks = []
        for line in run(*self.machine.qemu, program.path).stdout.splitlines():
            names = [each.name for word in line.split() for each in functions
                     if 0 <= int(word, 16) - each.value < each.size]
            stacks.append(names[1:names.index("main")])
        expected = [["CallToRuntime", "frame_on_the_slow_path"],
                    ["CallToRuntime", "WriteBarrierWrappers", "barrier_with_no_frame"],
                    ["CallNativeThroughSafepoint", "calls_c"], ["CallToRuntime", "StackOverflowShared"]]
        self.assertEqual(stacks, [[name_in_2017(name) for name in (*stack, "program", "InvokeDartCode")]
                                  for stack in expected])

    def test_symbols_span_no_header(self):
        elf = Elf(self.assemble(self.inject(image_of_2017(self))))
        code = elf.contents(elf.section(".text"))
        self.assertEqual(len(elf.functions()), 10)
        for name, symbol in elf.functions().items():
            padded = int.from_bytes(code[symbol.value - 24:symbol.value - 16], "little")
            self.assertLessEqual(symbol.size, padded, name)
            self.assertFalse(code[symbol.value + symbol.size:symbol.value + padded].replace(BREAKPOINT, b""), name)


class Ios2017(MachOTestCase):
    machine, triple = DART_MACHINES["aarch64"], "arm64-apple-ios11"

    def test_is_exact(self):
        host = QUIET_HOST.format(main="_main", entry="Precompiled_Stub_InvokeDartCode")
        text = image_of_2017(self, apple=True)
        output = self.inject(text, target=self.triple)
        # Today's assembler refuses the blanket rule itself.
        self.assert_same_code(strip_unwind(text), output, target=self.triple, assembler="clang")
        path = self.apple_link(output + host, "-pagezero_size", "0x1000000", "-no_fixup_chains")
        self.assert_only_dwarf(path)
        program = self.as_elf(path)
        report = step(replace(program, judged=program.judged - {"_main"}), entry=name_in_2017("program"))
        self.assert_exact(report)
        self.assertEqual(len(report.by_function()), 8)


# The stub returns to the caller of the function that awaits.
AWAITING = """
.text
_kDartIsolateSnapshotInstructions: .quad 0
"stub Await":
    stp x29, x30, [x15, #-16]!; mov x29, x15
    bl leaf
    mov x15, x29; ldp x29, x30, [x15], #16
    mov x15, x29
    ldp x29, x30, [x15], #16
    ret
leaf: ret
"""

RISCV_BARRIER = """
.text
_kDartIsolateSnapshotInstructions: .quad 0
"stub WriteBarrierWrappers":
    addi sp, sp, -16; sd ra, 8(sp); sd a3, 0(sp)
    jalr a0
    ld a3, 0(sp); ld ra, 8(sp); addi sp, sp, 16
    jr a3
"""


class Stubs(TestCase):
    def frames(self, text, machine):
        """The table's rows, as readelf works them out, after the addresses."""
        path = self.assemble(self.filtered(text, target=machine), target=machine)
        dump = run(f"{machine.prefix}-readelf", "-wF", path).stdout.split(" FDE ")
        return dump[0], [row.split() for row in re.findall(r"^[0-9a-f]{16} (.*)", dump[1], re.M)]

    def test_await_is_in_its_own_frame_and_then_in_its_callers(self):
        _, rows = self.frames(AWAITING, MACHINES["aarch64"])
        self.assertEqual([row[0] for row in rows], ["x15+0", "x15+16", "x29+16", "x15+0", "x29+16", "x15+0"])

    def test_riscv_write_barriers_return_through_a3(self):
        common, rows = self.frames(RISCV_BARRIER, MACHINES["riscv64"])
        self.assertIn("ra=13", common)
        self.assertIn(["sp+16", "c-8", "c-16"], rows)


if __name__ == "__main__":
    unittest.main()
