"""Hand-written ARM and Thumb code and Dart images, stepped under QEMU against its DWARF tables."""
import re
from contextlib import closing
from dataclasses import replace

from compiled import CompiledCase
from harness import MACHINES, PROGRAMS, Elf, run, step
from harness.layout import Layout
from harness.unwinder import SAME, UNDEFINED, Tables

ARM = MACHINES["arm"]
IOS = "armv7-apple-ios"
THUMB_MAIN = ".syntax unified\n.thumb\n.text\n.globl main\n.thumb_func\nmain:\n"


def program(name):
    return (PROGRAMS / "arm" / name).read_text()


class HandWritten(CompiledCase):
    machine = ARM

    def test_conditional_execution(self):
        expected = {"declined": [(".Lfreed", ".Lkept"), (".Lpopped", ".Lpushed"), (".Lone_way", ".Lboth_ways")],
                    "warnings": ["conditional-frame"] * 3}
        for mode in (".arm", ".thumb"):
            with self.subTest(mode):
                text = f"{mode}\n{program('conditional.s')}"
                self.check(text, **expected)
                self.check_words(self.link(text), **expected)

    def test_older_spellings(self):
        self.check(program("spellings.s"))
        self.check_words(self.link(program("spellings.s")))

    def test_implicit_it_blocks_stay_as_they_were(self):
        text = THUMB_MAIN + "push {r4, lr}; cmp r0, r0; movne r4, #1; moveq r0, #0; popeq {r4, pc}; udf 0\n"
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.check(text, assembler=assembler, flags=["-Wa,-mimplicit-it=always"])

    def test_inst_of_either_width(self):
        # push {r4, r8, lr}; sub sp, #12; mov r8, sp; movs r0, #0; add sp, #12; pop {r4, r8, pc}
        self.check(THUMB_MAIN + ".inst.w 0xe92d4110\n.inst.n 0xb083, 0x46e8\n.inst 0x2000, 0xb003, 0xe8bd8110\n")

    def test_unknown_encoding(self):
        # A vsdot, from after Capstone 4.
        text = ".arm\n.globl main\nmain: .long 0xe92d4010, 0xfc200d00, 0xe3a00000, 0xe8bd8010\n"
        self.check(".type main, %function\n" + text)

    def test_far_jump_and_local_call(self):
        text = THUMB_MAIN + """
            push {r4, lr}; sub sp, #8; bl 2f
        1:  bl 3f
            movs r0, #0; add sp, #8; pop {r4, pc}
        2:  movs r4, #1; b 1b
        3:  push {r5}; movs r5, #1; pop {r5}; bx lr
        """
        rows = self.inject(text, "--explain")
        self.assertRegex(rows, r"movs r4, #1 +cfa=sp\+16 ")
        self.assertRegex(rows, r"movs r5, #1 +cfa=sp\+4 ")

    def test_profiling_hook_pops_its_argument(self):
        hook = self.write(".thumb\n.globl __gnu_mcount_nc\n.thumb_func\n.syntax unified\n"
                          "__gnu_mcount_nc: mov ip, lr; pop {lr}; bx ip\n")
        for body in ("push {lr}; bl __gnu_mcount_nc; movs r0, #0; bx lr",
                     "push {r4, lr}; push {lr}; bl __gnu_mcount_nc; movs r0, #0; pop {r4, pc}"):
            with self.subTest(body):
                self.check(f"{THUMB_MAIN}{body}\n", unjudged=[hook])
                self.check_words(self.link(f"{THUMB_MAIN}{body}\n.size main, .-main\n", unjudged=[hook]))

    def test_thumb_1_switch_helpers_in_words(self):
        # The case is so far off that its entry reads as an instruction that writes r4.
        tables = {"uqi": ".byte (2f - 1b) / 2, (3f - 1b) / 2", "sqi": ".byte (2f - 1b) / 2, (0b - 1b) / 2",
                  "uhi": ".short (2f - 1b) / 2, (3f - 1b) / 2", "shi": ".short (2f - 1b) / 2, (0b - 1b) / 2",
                  "si": ".word 2f - 1b, 3f - 1b"}
        for kind, table in tables.items():
            with self.subTest(kind):
                helper = f"__gnu_thumb1_case_{kind}"
                text = (f"{THUMB_MAIN}push {{r3, lr}}; 0: movs r0, #0; cmp r0, #1; bhi 3f; bl {helper}\n"
                        f".balign {4 if kind == 'si' else 2}; 1: {table}\n"
                        f"3: .org 1b + {20 if kind == 'si' else 24}, 0x20\n"
                        "2: movs r0, #0; pop {r3, pc}\n.size main, .-main\n")
                linked = self.link(text, unjudged=["-lgcc"])
                # The helper itself changes its return address.
                report = self.step_words(replace(linked, judged={"main", helper}), warnings=["lost-return-address"])
                self.assertEqual(set(report.by_function()["main"]), {"right"})

    def test_lone_push_of_lr_before_another_call(self):
        callee = self.write(".globl callee\n.type callee, %function\ncallee: mov r0, #0; bx lr\n")
        text = THUMB_MAIN + "push {lr}; bl callee; pop {pc}\n.size main, .-main\n"
        self.check_words(self.link(text, unjudged=[callee]))

    def test_words_in_an_it_block(self):
        # The words are movs r0, #0; push {r5}; pop {r5}. Only the first happens.
        text = THUMB_MAIN + "cmp r0, r0; itee eq; .inst.n 0x2000, 0xb420\n.Lpushed: .inst.n 0xbc20\n.Lpopped: bx lr\n"
        self.check(text, assembler="clang", declined=[(".Lpushed", ".Lpopped")], warnings=["conditional-frame"])

    def test_conditional_epilogue_under_the_stack_protector(self):
        alarm = self.write(".globl __stack_chk_fail\n.type __stack_chk_fail, %function\n__stack_chk_fail: udf 0\n")
        self.check(THUMB_MAIN + """push {r4, lr}; sub sp, #8; movs r0, #0
            itt eq; addeq sp, #8; popeq {r4, pc}; bl __stack_chk_fail\n""", unjudged=[alarm])

    def test_calls_that_destroy_the_only_return_address(self):
        text = THUMB_MAIN + """movs r0, #0; cmp r0, #9; beq .Lsecond; bhi .Lfirst; b .Lout
            .Lfirst: bl abort
            .Lsecond: bl exit
            .Lout: bx lr\n"""
        stops = self.write(".globl abort, exit\n.type abort, %function\n.type exit, %function\nabort: exit: udf 0\n")
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.check(text, unjudged=[stops], assembler=assembler)
                output = self.inject(text)
                self.assertEqual(self.inject(output, "--check"), "")
                program = self.link(output, unjudged=[stops], assembler=assembler)
                labels = Layout(Elf(program.path), ARM.address_mask).labels
                with closing(Tables(program.path, ARM)) as tables:
                    for call in (labels[".Lfirst"], labels[".Lsecond"]):
                        self.assertEqual(tables.rule_at(call).registers[14], SAME)
                        self.assertEqual(tables.rule_at(call + 3).registers[14], UNDEFINED)

    def test_helper_that_keeps_a_copy_of_lr(self):
        rows = self.inject(THUMB_MAIN + "mov r3, lr; bl helper; bx r3\n.thumb_func\nhelper: adds r0, #1; nop; bx lr\n",
                           "--explain")
        self.assertRegex(rows, r"bl helper +cfa=sp lr=r3")


class Dart2017(CompiledCase):
    machine = replace(ARM, preserved=(11,))
    entry = "Precompiled_Stub_InvokeDartCode"

    def image(self, pointer, apple=False):
        """One blanket rule, no .type or .size, an object header before each function, and `bkpt` to pad."""
        source = program("dart.s").replace("FP", pointer)
        padding = ".balignl 16, 0xe1200070\n"
        source = re.sub(r"^(?=Precompiled)", padding + ".long 0x100019, 0x2c, 0, 0\n", source, flags=re.M)
        elf = Elf(self.assemble(source + padding))
        code = elf.contents(elf.section(".text"))
        names = {symbol.value: symbol.name for symbol in elf.code_symbols()}
        lines = [".text", f".globl _kDartVmSnapshotInstructions, {self.entry}", ".balign 4096, 0",
                 "_kDartVmSnapshotInstructions:", f".long {len(code) + 16}, 0, 0, 0", ".cfi_startproc",
                 f".cfi_def_cfa {pointer}, 0", f".cfi_offset {pointer}, 0", ".cfi_offset lr, 4",
                 ".cfi_escape 0x10, 13, 2, 0x23, 8"]
        lines += [] if apple else [".fnstart", f".save {{{pointer}, lr}}", f".setfp {pointer}, sp, #0"]
        for offset in range(0, len(code), 4):
            lines += [f"{names[offset]}:", f".Lcode{offset}:"] if offset in names else []
            lines.append(f".long {int.from_bytes(code[offset:offset + 4], 'little'):#x}")
        ending = [".cfi_endproc", ".const"] if apple else [".fnend", ".cfi_endproc", ".section .rodata"]
        return "\n".join([*lines, *ending, ".long 0", ""])

    def host(self):
        return self.write(f"void {self.entry}(void (*)(void)); static void idle(void) {{}}\n"
                          f"int main(void) {{ {self.entry}(idle); return 0; }}\n", ".c")

    def test_is_exact_where_the_blanket_rule_is_not(self):
        text = self.image("r11")
        self.assertTrue(step(self.link(text, unjudged=[self.host()])).addresses("wrong"))
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.assertEqual(len(self.check(text, unjudged=[self.host()], assembler=assembler).by_function()), 4)

    def test_libgcc_walks_from_c_through_dart_to_c(self):
        output = self.inject(self.image("r11"))
        self.assertTrue(self.libgcc_walks_through(output, f"-Dsubject={self.entry}", "-Wl,--no-merge-exidx-entries"))

    def test_ios(self):
        output = self.inject(self.image("r7", apple=True), target=IOS)
        tables = run("llvm-dwarfdump-19", "--eh-frame", self.assemble(output, target=IOS, assembler="clang")).stdout
        self.assertEqual(tables.count(" FDE "), 4)
        # The directives mean the same on Linux, where they can be stepped.
        linux = ".cfi_sections .debug_frame\n" + output.replace(".const", ".data")
        report = step(self.link(linux, target=replace(ARM, preserved=(7,)), unjudged=[self.host()]))
        self.assert_exact(report)
        self.assertEqual(len(report.by_function()), 4)
