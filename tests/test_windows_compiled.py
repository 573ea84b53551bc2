"""Compilers' output and generated functions for Win64, stepped under Wine; and exceptions that are really raised."""
import itertools
import random
import re

from harness import PROGRAMS, run, strip_unwind
from windows_shapes import CRANELIFT, ISPC, JUMP_PAST_A_PUSH, program
from wine import ASSEMBLERS, MINGW, MSVC, SOURCES, WineTestCase


class Compiled(WineTestCase):
    def check_compiled(self, *flags, compiler, target=MINGW):
        text = strip_unwind(self.compile(PROGRAMS / "frames.c", *flags, compiler=compiler, target=target))
        texts = [self.filtered(text, assembler=compiler, target=target), (SOURCES / "probes.s").read_text()]
        self.assertEqual(self.faults(self.library(*texts, assembler=compiler, target=target)), {})

    def test_gcc(self):
        for flags in ("-O0", "-O2", "-Os -masm=intel"):
            with self.subTest(flags):
                self.check_compiled(*flags.split(), compiler="gcc")

    def test_clang(self):
        for target, flags in ((MINGW, "-O0"), (MINGW, "-O2 -fno-omit-frame-pointer"),
                              (MSVC, "-O2 -ffunction-sections")):
            with self.subTest(flags):
                self.check_compiled(*flags.split(), compiler="clang", target=target)

    def test_as_words(self):
        text = strip_unwind(self.compile(PROGRAMS / "frames.c", "-O2"))
        bare = self.library(text, (SOURCES / "probes.s").read_text())
        self.assertEqual(self.faults(bare, self.library(self.filtered(self.as_words(bare)))), {})


def random_block(chance, depth, labels):
    """Code that leaves the stack and the preserved registers as it found them."""
    if not depth:
        return chance.choice(["nop", "call callee_without_home", "mov $1, %eax\n" * chance.choice([1, 60])])
    inner = "\n".join(random_block(chance, depth - 1, labels) for _ in range(chance.choice([1, 1, 2])))
    label = f".L{next(labels)}"
    general = chance.choice(["%rbx", "%rsi", "%rdi", "%r12", "%r15"])
    vector = f"%xmm{chance.randrange(6, 16)}"
    size = 8 * chance.choice([2, 3, 5, 40, 1000])
    return chance.choice([
        f"push {general}\nxor {general}, {general}\n{inner}\npop {general}",
        f"push %rax\n{inner}\npop %rax",
        f"sub ${size}, %rsp\nmov {general}, 8(%rsp)\n{inner}\nnot {general}\nmov 8(%rsp), {general}\nadd ${size}, %rsp",
        f"sub ${size}, %rsp\nmovups {vector}, (%rsp)\npxor {vector}, {vector}\n{inner}\n"
        f"movups (%rsp), {vector}\nadd ${size}, %rsp",
        # A frame pointer reaches only saves that lie near it, so nothing is saved inside.
        f"push %rbp\nmov %rsp, %rbp\npush {general}\nsub ${size}, %rsp\nand $-32, %rsp\nnot {general}\n"
        f"{random_block(chance, 0, labels)}\nmov -8(%rbp), {general}\nleave",
        f"test %ecx, %ecx\njz {label}\n{inner}\n{label}:",
        f"jmp {label}a\n{label}b:\n{inner}\njmp {label}c\n.p2align 3\n{label}a:\njmp {label}b\n{label}c:",
    ])


class Generated(WineTestCase):
    def test_random_frames(self):
        chance, labels = random.Random(5), iter(range(10 ** 6))
        names = [f"shape{number}" for number in range(120)]
        calls = "".join(f"call {name}\n" for name in names)
        text = f"sub $40, %rsp\n{calls}add $40, %rsp\nret\ncallee_without_home: ret\n"
        for name in names:
            exit_ = chance.choice(["ret", "jmp callee_without_home"])
            text += f".globl {name}\n{name}:\n{random_block(chance, chance.randrange(1, 5), labels)}\n{exit_}\n"
        self.check_everywhere(program(text))


class Exceptions(WineTestCase):
    def status(self, *texts, **options):
        return self.wine.run(self.program(*texts, **options)).returncode

    def test_an_exception_reaches_the_handler_above_only_with_tables(self):
        raiser = self.compile(SOURCES / "raiser.c", "-O0", "-fms-extensions", compiler="clang")
        # A search with no tables takes each word for a return address, and may stumble on the right one. A pointer
        # to code in the frame leads it astray.
        call = "lea decoy(%rip), %rax; " + "push %rax; " * 4 + "call callee; add $32, %rsp"
        decoy = ".seh_proc decoy; .seh_stackalloc 0x10000; .seh_endprologue; decoy: nop; ud2; .seh_endproc\n"
        chained = JUMP_PAST_A_PUSH.replace("pop %rax", "push %rax; call callee; add $16, %rsp")
        for body in (CRANELIFT, ISPC, chained):
            text = f".text\n{decoy}.globl subject\nsubject:{body.replace('call callee', call)}"
            self.assertNotEqual(self.status(raiser, text, assembler="clang"), 42)
            self.assertEqual(self.status(self.inject(raiser, "--existing=replace"), self.inject(text),
                                         assembler="clang"), 42)

    def test_replaced_tables_still_catch(self):
        for compiler in ASSEMBLERS:
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    text = self.compile(SOURCES / "catcher.cc", level, compiler=compiler)
                    # With every size wrong, only new tables can catch anything.
                    spoiled = re.sub(r"(\.seh_stackalloc\s+)\d+", r"\g<1>4096", text)
                    output = self.filtered(spoiled, "--existing=replace", assembler=compiler)
                    self.assertEqual(self.status(output, assembler=compiler, linker="g++"), 42)

    HANDLED = """
        .text
        .globl main
    main:
        .seh_proc main
        .seh_handler ROUTINE, @except
        .seh_endprologue
        push %rbx
        push %rax
        pop %rax
        sub $32, %rsp
    .Ltry:
        movl $0, 0
    .Lend:
        mov $1, %eax
        jmp .Lleave
    .Lcaught:
        mov $42, %eax
    .Lleave:
        add $32, %rsp
        pop %rbx
        ret
        .seh_handlerdata
        .long 1
        .rva .Ltry, .Lend
        .long 1
        .rva .Lcaught
        .text
        .seh_endproc
    """

    def test_a_handler_serves_every_range_of_its_function(self):
        text = self.HANDLED.replace("ROUTINE", "__C_specific_handler")
        for assembler in ASSEMBLERS:
            output = self.filtered(text, "--existing=replace", assembler=assembler)
            self.assertEqual(self.status(output, assembler=assembler), 42)

    def test_a_handler_that_needs_one_entry_keeps_its_tables(self):
        text = self.HANDLED.replace("ROUTINE", "__gxx_personality_seh0")
        output = self.filtered(text, "--existing=replace", warnings=["seh-handler"])
        self.assertEqual(*(run(f"{MINGW}-objdump", "-s", self.assemble(each)).stdout.split("\n", 2)[2]
                           for each in (text, output)))


class Labels(WineTestCase):
    def test_functions_get_coff_types(self):
        for target, prefix in ((MINGW, "q"), ("i686-w64-mingw32", "l")):
            text = f".text\n.globl outer\nouter: call inner; ret\ninner: push{prefix} $0; pop{prefix} 0; ret\n"
            for assembler in ASSEMBLERS:
                output = self.filtered(text, target=target, assembler=assembler)
                table = run(f"{MINGW}-objdump", "-t", self.assemble(output, target=target, assembler=assembler)).stdout
                self.assertRegex(table, r"\(ty +20\)\(scl +2\).* outer\n")
                # A type would make clang's assembler change the call.
                self.assertRegex(table, rf"\(ty +{20 if assembler == 'gcc' else 0}\)\(scl +3\).* inner\n")

    def test_32_bit_code_gets_the_dwarf_that_gcc_gives_it(self):
        target = "i686-w64-mingw32"
        own = self.compile(PROGRAMS / "frames.c", "-O0", target=target)
        output = self.filtered(strip_unwind(own), target=target)
        tables = [run(f"{target}-objdump", "--dwarf=frames-interp", self.assemble(text, target=target)).stdout
                  for text in (own, output)]
        rules = [[rule for rule, _ in itertools.groupby(re.findall(r"^\w{8} (e[sb]p\+\d+)", table, re.M))]
                 for table in tables]
        self.assertGreater(len(rules[0]), 50)
        self.assertEqual(rules[1], rules[0])
