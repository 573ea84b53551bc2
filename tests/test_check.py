"""--check on hand-written tables. A line on which a finding is due has a comment with its NAME."""
import re

from harness import TestCase, cfinject


class CheckCase(TestCase):
    triple = "x86_64-linux-gnu"

    def findings(self, text, *options, triple=None):
        """Holds the findings against the marks in the text, and returns their messages."""
        result = cfinject("--target", triple or self.triple, "--check", *options, input=text)
        found = re.findall(r"^.*?:(\d+):\d+: warning: (.*) \[(\S+)\]$", result.stderr, re.M)
        marks = [(number, name) for number, line in enumerate(text.split("\n"), 1)
                 for name in line.partition("/* ")[2].partition(" */")[0].split()]
        self.assertCountEqual([(int(line), name) for line, _, name in found], marks, result.stderr)
        self.assertEqual((result.returncode, result.stdout), (int(bool(marks)), ""), result.stderr)
        if not marks:
            self.assertEqual(result.stderr, "")
        return [message for _, message, _ in found]


def function(body, name="f"):
    return f"{name}: .cfi_startproc\n{body}\n.cfi_endproc\n"


class Dwarf(CheckCase):
    def test_a_finding_says_what_is_declared_and_what_is_true(self):
        messages = self.findings(function("""
            sub $24, %rsp; .cfi_def_cfa_offset 24
            call g                                    /* wrong-table */
            add $24, %rsp; .cfi_def_cfa_offset 8
            ret"""))
        self.assertEqual(messages, ["in 'f', the CFI table gives the CFA as rsp+24, but it is rsp+32 (2 instructions)"])

    def test_registers(self):
        messages = self.findings(function("""
            push %rbx; .cfi_adjust_cfa_offset 8
            push %r12; .cfi_adjust_cfa_offset 8
            mov %rdi, %rbx
            mov %rsi, %r12                            /* wrong-table */
            pop %r12; .cfi_adjust_cfa_offset -8
            pop %rbx; .cfi_adjust_cfa_offset -8
            ret"""))
        self.assertIn("gives the caller's rbx as unchanged, but it is [CFA-16]; it is wrong about r12 too", messages[0])

    def test_a_save_declared_too_early(self):
        self.findings(function("""
            .cfi_offset rbx, -16
            push %rbx; .cfi_def_cfa_offset 16         /* wrong-table */
            pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore rbx
            ret"""))

    def test_state_that_leaks_past_a_return(self):
        body = """
            push %rbx; .cfi_def_cfa_offset 16; .cfi_offset 3, -16
            test %edi, %edi; jz 1f
            {}pop %rbx; .cfi_def_cfa_offset 8
            ret
            1: {}call g                               {}
            pop %rbx; .cfi_def_cfa_offset 8
            ret"""
        self.findings(function(body.format(".cfi_remember_state; ", ".cfi_restore_state; ", "")))
        self.findings(function(body.format("", "", "/* wrong-table */")))

    def test_different_but_right(self):
        for rules in (
            ".cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16",
            ".cfi_def_cfa_offset 16; .cfi_rel_offset RBP, 0",
            ".CFI_DEF_CFA_OFFSET 2 * 8; .cfi_offset 6, -16",
            ".cfi_def_cfa rbp, 0; .cfi_offset rbp, 0; .cfi_offset rip, 8; .cfi_val_offset rsp, 16",
            ".cfi_escape 0x0f, 2, 0x76, 16; .cfi_escape 0x10, 6, 2, 0x77, 0",
            ".cfi_escape 0x0f, 4; .cfi_escape 0x77, 8, 0x38, 0x22; .cfi_escape 0x86, 2",
            ".cfi_escape 0x12, 6, 0x7e, 0x16, 6, 3, 0x76, 0, 0x06",
        ):
            with self.subTest(rules):
                text = function(f"""
                    .cfi_remember_state
                    push %rbp; .cfi_def_cfa_offset 16
                    mov %rsp, %rbp; {rules}
                    call g
                    pop %rbp; .cfi_restore_state
                    ret""")
                self.assemble(text)
                self.findings(text)

    def test_constants_keep_the_value_that_they_had(self):
        self.findings("""
            .macro grow bytes
            sub $\\bytes, %rsp; .set depth, depth + \\bytes; .cfi_def_cfa_offset depth
            .endm
            depth = 8
        """ + function("grow 16\ngrow 8\ncall g\ngrow -24\nret"))

    def test_the_stack_pointer_in_a_slot(self):
        body = """
            mov %rsp, %rax; .cfi_def_cfa_register rax
            sub $64, %rsp
            and $-32, %rsp
            mov %rax, 40(%rsp); .cfi_escape 0x0f, 5, 0x77, {}, 0x06, 0x23, 8
            call g                                    {}
            mov 40(%rsp), %rsp; .cfi_def_cfa rsp, 8
            ret"""
        self.findings(function(body.format(40, "")))
        messages = self.findings(function(body.format(32, "/* wrong-table */")))
        self.assertIn("as [rsp+32]+8, but it is [rsp+40]+8", messages[0])

    def test_a_rule_must_outlast_the_callee(self):
        self.findings(function("""
            push %rbp; .cfi_def_cfa_offset 16
            lea 16(%rsp), %rcx; .cfi_def_cfa rcx, 0
            call abort                                /* wrong-table */"""))

    def test_missing(self):
        messages = self.findings("""
            bare: push %rbx                           /* missing-table */
            pop %rbx
            ret
            short: .cfi_startproc
            nop
            .cfi_endproc
            ret                                       /* missing-table */
        """)
        self.assertIn("in 'bare', no unwind table covers this code, where the CFA is rsp+8 (3 instr", messages[0])

    def test_tables_that_claim_no_ordinary_caller(self):
        self.findings(function(".cfi_undefined rip\nxor %ebp, %ebp\nand $-16, %rsp\ncall main\nhlt", "_start")
                      + function(".cfi_def_cfa_offset 168; .cfi_signal_frame\nmov $15, %eax\nsyscall\nud2", "restorer"))

    def test_no_table_can_be_right(self):
        messages = self.findings(function("""
            sub %rdi, %rsp
            call g                                    /* wrong-table */
            ud2"""))
        self.assertIn("unknown amount", messages[0])

    def test_a_rule_beyond_us_does_not_pass(self):
        self.findings(function("""
            .cfi_escape 0x0f, 6, 0x77, 8, 0x80, 0, 0x1a, 0x96
            ret                                       /* unverified-table */"""))

    def test_skip(self):
        self.findings("bare: ret\n", "--skip", "ba*")

    def test_a_blanket_draws_one_finding_for_each_function(self):
        messages = self.findings("""
            .cfi_startproc; .cfi_def_cfa rbp, 16; .cfi_offset rbp, -16
            .type first, @function; .type second, @function; .type third, @function
            first: .byte 0x55, 0x48, 0x89, 0xe5, 0x90, 0x5d, 0xc3     /* blanket-table */
            second: .byte 0x90, 0xc3                                  /* blanket-table */
            third: .byte 0xc3                                         /* blanket-table */
            .cfi_endproc
        """)
        self.assertIn("gives the CFA as rbp+16, but it is rsp+8 (3 instructions in all)", messages[0])

    def test_the_link_register_is_lost_in_a_call(self):
        messages = self.findings(function("""
            stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16
            bl g                                      /* wrong-table */
            ldp x29, x30, [sp], 16; .cfi_def_cfa_offset 0
            ret"""), triple="aarch64-linux-gnu")
        self.assertIn("the return address as unchanged, but it is [CFA-8]", messages[0])

    def test_a_call_that_destroys_the_return_address(self):
        self.findings(function("bl g /* wrong-table */\nret"), triple="aarch64-linux-gnu")
        self.findings(function("bl abort"), triple="aarch64-linux-gnu")

    def test_signed_return_address(self):
        body = "paciasp{0}\nautiasp{0}{1}\nret"
        self.findings(function(body.format("; .cfi_negate_ra_state", "")), triple="aarch64-linux-gnu")
        self.findings(function(body.format("", " /* wrong-table */")), triple="aarch64-linux-gnu")

    def test_scaled_frame(self):
        body = """
            addvl sp, sp, -2; .cfi_escape 0x0f, 8, 0x8f, 0, 0x92, 46, 0, {}, 0x1e, 0x22
            addvl sp, sp, 2; .cfi_def_cfa sp, 0       {}
            ret"""
        self.findings(function(body.format(0x30 + 16, "")), triple="aarch64-linux-gnu")
        self.findings(function(body.format(0x30 + 8, "/* wrong-table */")), triple="aarch64-linux-gnu")

    def test_s390x_needs_a_rule_for_its_stack_pointer(self):
        body = """
            aghi %r15, -160; .cfi_adjust_cfa_offset 160{}
            aghi %r15, 160; .cfi_adjust_cfa_offset -160 {}
            br %r14"""
        self.findings(function(body.format("; .cfi_val_offset %r15, -160", "")), triple="s390x-linux-gnu")
        self.findings(function(body.format("", "/* wrong-table */")), triple="s390x-linux-gnu")


class Returns(CheckCase):
    def test_unbalanced(self):
        messages = self.findings(function("""
            push %rbx; .cfi_def_cfa_offset 16
            test %edi, %edi; jz 1f
            ret                                       /* unbalanced-stack */
            1: pop %rbx; .cfi_def_cfa_offset 8
            ret"""))
        self.assertIn("rsp is 8 bytes below its value at entry", messages[0])

    def test_one_of_two_paths(self):
        self.findings(function("""
            push %rbx; .cfi_def_cfa_offset 16
            test %edi, %edi; jz 1f
            pop %rbx; .cfi_def_cfa_offset 8
            1: ret                                    /* unbalanced-stack wrong-table */"""))

    def test_too_much_popped(self):
        messages = self.findings(function("""
            sub $8, %rsp; .cfi_def_cfa_offset 16
            call g
            add $16, %rsp; .cfi_def_cfa_offset 0
            ret                                       /* unbalanced-stack */"""))
        self.assertIn("rsp is 8 bytes above", messages[0])

    def test_unbalanced_with_a_link_register(self):
        self.findings(function("""
            sub sp, sp, 32; .cfi_def_cfa_offset 32
            add sp, sp, 16; .cfi_def_cfa_offset 16
            ret                                       /* unbalanced-stack */"""), triple="aarch64-linux-gnu")

    def test_conditional_return(self):
        body = """.syntax unified
            f: .fnstart
            push {{r4, r5, lr}}; .save {{r4, r5, lr}}
            cmp r0, #0
            popeq {{{}, pc}}                          {}
            pop {{r4, r5, pc}}
            .fnend"""
        self.findings(body.format("r4, r5", ""), triple="arm-linux-gnueabihf")
        self.findings(body.format("r4", "/* unbalanced-stack */"), triple="arm-linux-gnueabihf")
        self.findings(body.format("r4, r6", "/* register-not-restored */"), triple="arm-linux-gnueabihf")

    def test_never_saved(self):
        text = function("xor %esi, %esi\nmov %rdi, %rbx\nret /* register-not-restored */")
        self.assertIn("callee-saved rbx is not restored", self.findings(text)[0])

    def test_popped_in_the_wrong_order(self):
        messages = self.findings(function("""
            push %rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16
            push %r12; .cfi_def_cfa_offset 24; .cfi_offset r12, -24
            pop %rbx; .cfi_def_cfa_offset 16
            pop %r12; .cfi_def_cfa_offset 8
            ret                                       /* register-not-restored register-not-restored */"""))
        self.assertIn("rbx is not restored at this return: it holds the caller's r12", messages[0])

    def test_the_convention_decides(self):
        self.findings(function("xor %esi, %esi\nret"))
        self.findings(function("xor %esi, %esi\nret /* register-not-restored */"), "--abi", "win64")

    def test_tail_call(self):
        self.findings(function("mov %rdi, %rbx\njmp memcpy@PLT /* register-not-restored */"))

    def test_a_retpoline_is_a_jump(self):
        self.findings(function("call 2f\n.cfi_def_cfa_offset 16\n1: pause\njmp 1b\n2: mov %rax, (%rsp)\nret"))

    def test_thunks_and_callees_that_pop(self):
        self.findings(function("mov (%esp), %ebx\nret", "__x86.get_pc_thunk.bx") + function("ret $8"),
                      triple="i686-linux-gnu")


class Ehabi(CheckCase):
    triple = "arm-linux-gnueabihf"

    def block(self, body):
        text = f".syntax unified\n.fpu vfpv3\nf: .fnstart\n{body}\n.fnend\n"
        self.assemble(text, target=self.triple)
        return text

    def test_only_calls_count(self):
        body = """
            push {{r4, lr}}; .save {{r4, lr}}
            vpush {{d8-d9}}; .vsave {{d8-d9}}
            sub sp, #16; .pad #{}
            bl g                                      {}
            bl g
            add sp, #16; vpop {{d8-d9}}; pop {{r4, pc}}"""
        self.findings(self.block(body.format(16, "")))
        messages = self.findings(self.block(body.format(8, "/* wrong-table */")))
        self.assertIn("the EHABI table gives the CFA as sp+32, but it is sp+40 (2 calls)", messages[0])

    def test_frame_pointer(self):
        body = """
            push {{r4, r5, fp, lr}}; .save {{r4, r5, fp, lr}}
            add fp, sp, #8; .setfp fp, sp, #{}
            push {{r6, r7}}; .save {{r6, r7}}
            sub sp, sp, r0
            bl g                                      {}
            sub sp, fp, #16; pop {{r6, r7}}; pop {{r4, r5, fp, pc}}"""
        self.findings(self.block(body.format(8, "")))
        self.findings(self.block(body.format(12, "/* wrong-table */")))

    def test_apcs(self):
        self.findings(self.block("""
            mov ip, sp; .movsp ip
            push {fp, ip, lr, pc}; .pad #4; .save {fp, ip, lr}
            sub fp, ip, #4; .setfp fp, ip, #-4
            sub sp, sp, r0
            bl g
            sub sp, fp, #12; ldm sp, {fp, sp, pc}"""))

    def test_raw_opcodes(self):
        body = """
            push {{r4, r5, r6, lr}}; sub sp, #8; .unwind_raw 24, 0x01, {}
            mov r6, r0
            bl g                                      {}
            add sp, #8; pop {{r4, r5, r6, pc}}"""
        self.findings(self.block(body.format("0xaa", "")))
        self.findings(self.block(body.format("0x84, 0x07", "")))
        self.findings(self.block(body.format("0x84, 0x0b", "/* wrong-table */")))


class Win64(CheckCase):
    triple = "x86_64-w64-mingw32"

    def procedure(self, body):
        text = f".seh_proc f\nf:\n{body}\n.seh_endproc\n"
        self.assemble(text, target=self.triple)
        return text

    def test_only_a_leaf_needs_no_entry(self):
        self.findings("leaf: lea 1(%rcx), %eax\nret\nother: push %rbx\npop %rbx /* missing-table */\nret\n")

    def test_epilogue_shapes(self):
        body = """
            push %rbx; .seh_pushreg %rbx
            sub $32, %rsp; .seh_stackalloc 32; .seh_endprologue
            call g
            nop
            add $32, %rsp
            pop %rbx                                  {}
            {}"""
        for exit_ in ("ret", "rep ret", "jmp g", "jmp *g(%rip)", "rex.W jmp *%rax"):
            with self.subTest(exit_):
                self.findings(self.procedure(body.format("", exit_)))
        for exit_ in ("nop; ret", "jmp *%rax"):
            with self.subTest(exit_):
                self.findings(self.procedure(body.format("/* wrong-table */", exit_)))

    def test_a_jump_that_looks_like_an_epilogue(self):
        self.findings(self.procedure("""
            sub $40, %rsp; .seh_stackalloc 40; .seh_endprologue
            jmp 1f                                    /* wrong-table */
            .seh_endproc; .seh_proc part; .seh_stackalloc 40; .seh_endprologue
            1: add $40, %rsp
            ret"""))

    def test_saves_count_from_the_frame_register(self):
        body = """
            push %rbp; .seh_pushreg %rbp
            {}
            movaps %xmm6, 32(%rsp); .seh_savexmm %xmm6, 32; .seh_endprologue
            pxor %xmm6, %xmm6                         {}
            movaps 32(%rsp), %xmm6
            lea (%rbp), %rsp
            pop %rbp
            ret"""
        right = "sub $64, %rsp; .seh_stackalloc 64; lea 64(%rsp), %rbp; .seh_setframe %rbp, 64"
        wrong = "mov %rsp, %rbp; .seh_setframe %rbp, 0; sub $64, %rsp; .seh_stackalloc 64"
        self.findings(self.procedure(body.format(right, "")))
        self.assertIn("xmm6", self.findings(self.procedure(body.format(wrong, "/* wrong-table */")))[0])


class WindowsArm64(CheckCase):
    triple = "aarch64-pc-windows-msvc"
    TEXT = """
        f: .seh_proc f
        stp x19, x20, [sp, -48]!; .seh_save_r19r20_x 48
        stp x21, x22, [sp, 16]; .seh_save_next
        stp x29, x30, [sp, 32]; .seh_save_fplr 32
        add x29, sp, 32; .seh_add_fp 32; .seh_endprologue
        mov x22, x0
        bl g
        .seh_startepilogue
        ldp x29, x30, [sp, 32]; .seh_save_fplr 32
        ldp x21, x22, [sp, 16]; .seh_save_next
        ldp x19, x20, [sp], 48; .seh_save_r19r20_x 48; .seh_endepilogue
        ret
        .seh_endproc
    """

    def test_right(self):
        self.assemble(self.TEXT, target=self.triple, assembler="clang")
        self.findings(self.TEXT)

    def test_wrong_prologue(self):
        text = self.TEXT.replace("add_fp 32", "add_fp 16")
        self.findings(text.replace("mov x22, x0", "mov x22, x0 /* wrong-table */"))

    def test_undeclared_epilogue(self):
        head, tail = self.TEXT.split(".seh_startepilogue")
        self.findings(head + re.sub(r";.*", "", tail).replace("[sp, 16]", "[sp, 16] /* wrong-table */"))
