"""A second thread reads ahead in a large file, and must not change what any line means."""
import os
import re

from harness import MACHINES, PROGRAMS, TestCase, cfinject, strip_unwind

SIZE = 1 << 20


def on_one_processor():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def renamed(text, copy):
    labels = set(re.findall(r"^([\w.$]+):", text, re.M))
    return re.sub(r"[\w.$]+", lambda name: f"{name[0]}_{copy}" if name[0] in labels else name[0], text)


def copies(body):
    """Enough functions with this body, in which ID is the function's number. main calls the last."""
    bodies = [f"f{number}:\n{body.replace('ID', str(number))}\n" for number in range(SIZE // len(body))]
    return ".text\n.globl main\n" + "".join(bodies[:-1]) + "main:\n" + bodies[-1]


class ReadingAhead(TestCase):
    def assert_same_alone(self, text, machine):
        arguments = ["--target", machine.triple, "--explain", self.write(text)]
        together, alone = cfinject(*arguments), cfinject(*arguments, preexec_fn=on_one_processor)
        self.assertEqual((together.returncode, together.stderr), (0, ""))
        self.assertTrue(together.stdout == alone.stdout, "the rules depend on the number of processors")

    def check_copies(self, body, machine=MACHINES["x86_64"], opening=""):
        text = opening + copies(body)
        self.check(text, target=machine)
        self.assert_same_alone(text, machine)

    def test_compiled_code_of_every_isa(self):
        for name, machine in MACHINES.items():
            for compiler in ("gcc", "clang"):
                with self.subTest(name, compiler=compiler):
                    text = strip_unwind(self.compile(PROGRAMS / "frames.c", "-O2", "-funwind-tables", target=machine,
                                                     compiler=compiler))
                    self.assert_same_alone("".join(renamed(text, copy) for copy in range(SIZE // len(text))), machine)

    def test_switches_of_syntax_that_only_the_reader_can_follow(self):
        self.check_copies("nop; .intel_syntax\npush %rbx\nmov %rbx, %rsp\nsub %rsp, 16\n"
                          ".if 0\n.att_syntax\n.endif\nmov %rsp, %rbx\npop %rbx\n"
                          "/*\n.intel_syntax\n*/ .att_syntax\nxor %eax, %eax\nret")

    def test_private_names_that_are_numbers(self):
        self.check_copies(".LearlyID = 8 + (ID & 3) * 8\n.Lsize = ID & 24\nsub rsp, .LearlyID\nsub rsp, .Lsize\n"
                          "sub rsp, OFFSET .LlateID\nadd rsp, 16 + .Lsize + .LearlyID\n.LlateID = 16\n"
                          "xor eax, eax\nret", opening=".intel_syntax noprefix\n")

    def test_a_private_name_that_stands_for_one_label_after_another(self):
        self.check_copies("jmp 1f\n.LouterID:\nxor %eax, %eax\nret\n.LinnerID:\npop %rbx\n.Lto = .LouterID\n"
                          "jmp .Lto\n1: push %rbx\n.Lto = .LinnerID\njmp .Lto")

    def test_a_macro_with_a_mnemonics_name(self):
        text = copies("push %rbx\nneg %rbx\nneg %rbx\npop %rbx\nxor %eax, %eax\nret")
        macro = ".macro neg register\npush %rax\npop %rax\n.endm\n"
        self.check(text.replace("main:", macro + "main:"))

    def test_comments_and_line_ends(self):
        self.check_copies("push %rbx # ; pop %rbx\r\nsub $'#, %rsp # 35\r\nnop /* # */ ; push %rbp\n"
                          "nop /* push %rax\npush %rax\n*/\npop %rbp\t#\nadd $35, %rsp\npop %rbx\nxor %eax, %eax\nret")

    def test_arms_register_aliases_and_states(self):
        self.check_copies("nop; .arm\nkept .req r4\npush {r4, r5}\nmov kept, #1 @ r4\n.unreq kept\nkept .req r5\n"
                          "mov kept, lr\nmov lr, #0\nmov lr, kept\n.unreq kept\npop {r4, r5}\nmov r0, #0\nbx lr",
                          MACHINES["arm"], ".syntax unified\n.type main, %function\n")
