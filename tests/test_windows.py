"""Win64 frames written by hand, stepped under Wine's unwinder and under Windows' rule for epilogues."""
import re

from harness import cfinject, run
from windows_shapes import CALLER, CRANELIFT, ISPC, JUMP_PAST_A_PUSH, SWIFT, program
from wine import ASSEMBLERS, MINGW, MSVC, WineTestCase


def directives(output, name="subject"):
    """The unwind directives from a label up to the probes."""
    return re.findall(r"\.seh_[^;\n]*[^;\s]", output[output.index(f"\n{name}:"):output.index("# The stack probes")])


class Stepper(WineTestCase):
    """The stepper must see the faults that the other tests rule out."""

    def test_sees_missing_entries(self):
        faults = self.faults(self.library(self.inject(program(SWIFT), "--skip", "subject")))
        self.assertEqual(faults, {f"subject+{offset}": "both" for offset in (6, 7, 9, 11, 12)})

    def test_sees_a_vector_that_is_sought_in_the_wrong_place(self):
        output = self.inject(program(CRANELIFT))
        self.assertTrue(self.faults(self.library(output.replace("xmm15, 48", "xmm15, 32"))))

    def test_tells_the_two_rules_apart(self):
        framed = ".seh_proc subject; push %rbx; .seh_pushreg rbx; .seh_endprologue\n"
        split = ".seh_endproc; .seh_proc subject; .seh_pushreg rbx; .seh_endprologue\n"
        tail_call = self.inject(program(f"{framed} pop %rbx; jmp callee; .seh_endproc"))
        self.assertEqual(self.faults(self.library(tail_call)), {"subject+2": "wine"})
        crossing = self.inject(program(f"{framed} jmp 1f; {split} nop; 1: pop %rbx; ret; .seh_endproc"))
        self.assertEqual(self.faults(self.library(crossing)), {"subject+1": "windows"})


class ShippedFaults(WineTestCase):
    def test_frame_pointer_that_is_not_windows_kind(self):
        self.assertEqual(directives(self.check_everywhere(program(CRANELIFT))), [
            ".seh_proc subject", ".seh_pushreg rbp", ".seh_stackalloc 64", ".seh_savexmm xmm6, 32",
            ".seh_savexmm xmm15, 48", ".seh_endprologue", ".seh_endproc"])

    def test_the_same_with_alloca(self):
        body = CRANELIFT.replace("call ", "shl $4, %rcx; sub %rcx, %rsp; call ")
        output = self.check_everywhere(program(body.replace("32(%rsp),", "-32(%rbp),").replace(
            "48(%rsp),", "-16(%rbp),")))
        self.assertIn(".seh_setframe rbp, 64", directives(output))

    def test_vector_saved_past_a_megabyte(self):
        self.check_everywhere(program(CRANELIFT.replace("$64", "$0x100040").replace("48(", "0x100030(")))

    def test_pushes_after_an_early_exit(self):
        output = self.check_everywhere(program(SWIFT))
        self.assertEqual(re.findall(r"\.seh_proc (\w+)", output), ["main", "subject"], "a true leaf gets no entry")

    def test_realigned_stack(self):
        output = self.check_everywhere(program(ISPC))
        self.assertIn(".seh_setframe rbp, 128", directives(output))
        self.assertEqual(directives(output).count(".seh_endproc"), 1)


class Shapes(WineTestCase):
    def check_shape(self, body, entries=None, words=True):
        """`entries` is the number of `.seh_proc` ranges that it should take; 0 for tables written as data."""
        output = self.check_everywhere(program(body), words)
        if entries is not None:
            self.assertEqual(directives(output).count(".seh_endproc"), entries, output)
            self.assertEqual(".pdata" in output, entries == 0, output)

    def test_probed_frames(self):
        for probe in ("___chkstk_ms", "__chkstk"):
            self.check_shape(f"""
                push %rbx; mov $0x90000, %eax; call {probe}; sub %rax, %rsp
                xor %ebx, %ebx; call callee; add $0x90000, %rsp; pop %rbx; ret""", entries=1)

    def test_saves_in_the_home_space_before_the_pushes(self):
        self.check_shape("""
            mov %rbx, 8(%rsp); mov %rsi, 16(%rsp); push %rdi; sub $32, %rsp
            xor %ebx, %ebx; xor %esi, %esi; xor %edi, %edi; call callee
            mov 48(%rsp), %rbx; mov 56(%rsp), %rsi; add $32, %rsp; pop %rdi; ret""", entries=1)

    def test_register_changed_between_its_save_and_the_pushes(self):
        self.check_shape("mov %rbx, 8(%rsp); xor %ebx, %ebx; push %rdi; pop %rdi; mov 8(%rsp), %rbx; ret")

    def test_slot_used_again_after_a_restore(self):
        self.check_shape("""
            sub $24, %rsp; mov %rbx, 8(%rsp); xor %ebx, %ebx; mov 8(%rsp), %rbx
            movq $0, 8(%rsp); nop; add $24, %rsp; ret""", entries=2)

    def test_pushes_after_the_frame_pointer_and_then_realignment(self):
        self.check_shape("""
            push %rbp; mov %rsp, %rbp; push %rbx; sub $1000, %rsp; and $-128, %rsp
            xor %ebx, %ebx; call callee; mov -8(%rbp), %rbx; leave; ret""", entries=1)

    def test_another_register_as_the_frame_pointer(self):
        self.check_shape("push %r12; mov %rsp, %r12; and $-64, %rsp; nop; mov %r12, %rsp; pop %r12; ret")

    def test_pushes_in_the_body(self):
        self.check_shape("push %rbx; xor %ebx, %ebx; push %rax; pushfq; popfq; pop %rax; inc %ebx; pop %rbx; ret", 3)

    def test_push_that_misaligns_a_saved_vector(self):
        self.check_shape("""
            sub $24, %rsp; movaps %xmm6, (%rsp); pxor %xmm6, %xmm6; push %rax; nop; pop %rax
            movaps (%rsp), %xmm6; add $24, %rsp; ret""", entries=0)

    def test_prologue_past_255_bytes(self):
        self.check_shape(
            "push %rsi\n" + "mov $1, %eax\n" * 60 + "push %rbx; xor %ebx, %ebx; pop %rbx; pop %rsi; ret", 2)

    def test_alignment_inside_the_prologue(self):
        self.check_shape("push %rsi; .p2align 9; push %rbx; xor %ebx, %ebx; pop %rbx; .p2align 4; pop %rsi; ret")

    def test_irregular_epilogue(self):
        self.check_shape("push %rbx; push %rsi; xor %ebx, %ebx; pop %rsi; nop; pop %rbx; xor %eax, %eax; ret", 3)

    def test_frameless_exit_after_the_body(self):
        self.check_shape("test %ecx, %ecx; jz 1f; push %rbx; xor %ebx, %ebx; pop %rbx; ret; 1: xor %eax, %eax; ret", 2)

    def test_tail_calls(self):
        self.check_shape("""
            push %rbx; sub $32, %rsp; mov %ecx, %ebx; test %ecx, %ecx; jz 1f
            add $32, %rsp; pop %rbx; jmp callee
        1:  lea callee(%rip), %rax; add $32, %rsp; pop %rbx; rex64 jmp *%rax""")

    def test_jump_between_ranges(self):
        self.check_shape(JUMP_PAST_A_PUSH, entries=0)

    def test_jump_that_the_range_before_it_sees(self):
        self.check_shape("push %rbx; push %rax; pop %rax; jmp 1f; 1: pop %rbx; ret", entries=0)

    def test_jump_to_the_start_of_its_own_range(self):
        self.check_shape(
            "push %rbx; mov $2, %ebx; push %rax; pop %rax; 1: dec %ebx; jz 2f; jmp 1b; 2: pop %rbx; ret", 0)

    def test_every_kind_of_code_as_data(self):
        self.check_shape("""
            push %rbp; push %r15; sub $0x100048, %rsp; lea 32(%rsp), %rbp
            mov %rbx, 40(%rsp); mov %r12, 0x100040(%rsp); movaps %xmm8, 48(%rsp); movaps %xmm9, 0x100030(%rsp)
            xor %ebx, %ebx; xor %r12d, %r12d; xor %r15d, %r15d; pxor %xmm8, %xmm8; pxor %xmm9, %xmm9
            and $-64, %rsp; jmp 2f
        1:  add $0x1000, %rsp; nop; add $0xff048, %rsp; pop %r15; pop %rbp; ret
        2:  mov 8(%rbp), %rbx; mov 0x100020(%rbp), %r12; movaps 16(%rbp), %xmm8; movaps 0x100010(%rbp), %xmm9
            lea -32(%rbp), %rsp; xor %ebp, %ebp; jmp 1b""", entries=0)

    def test_cold_part(self):
        self.check_shape("""
            push %rbx; sub $32, %rsp; mov %ecx, %ebx; test %ecx, %ecx; jz .Lback; jmp .Lcold
        .Lback: add $32, %rsp; pop %rbx; ret
            .section .text.unlikely, "x"
        subject.cold:
        .Lcold: call callee; jmp .Lback""", words=False)

    def test_frame_handed_to_another_function(self):
        self.check_shape("""
            push %rbx; xor %ebx, %ebx; test %ecx, %ecx; jz 1f; jmp shared_exit
        1:  jmp .Linside
            .globl other, shared_exit
        other: push %rbx; nop
        .Linside: inc %ebx; pop %rbx; ret
        shared_exit: dec %ebx; pop %rbx; ret""", entries=0)

    def test_loop_to_a_global_label_inside_a_function(self):
        self.check_shape("""
            push %rbx; mov $2, %ebx; .globl again
        again: dec %ebx; jz 1f; jmp again; 1: pop %rbx; ret""", words=False)

    def test_call_that_ends_a_function_or_a_block(self):
        stop = "\n.globl stop\nstop: ud2"
        self.check_shape("push %rbx; sub $32, %rsp; xor %ebx, %ebx; call stop; int3" + stop, entries=1)
        self.check_shape("test %ecx, %ecx; jz 1f; sub $40, %rsp; call stop; nop; 1: xor %eax, %eax; ret" + stop)

    def test_intel_syntax(self):
        self.check_shape("""
            .intel_syntax noprefix
            push rbx; sub rsp, 48; movaps xmmword ptr [rsp + 32], xmm6; pxor xmm6, xmm6; mov ebx, 2
        .Lagain: dec ebx; jz 2f; push rax; push rax; pop rax; pop rax; jmp .Lagain
        2:  movaps xmm6, xmmword ptr [rsp + 32]; add rsp, 48; pop rbx; ret""", entries=0)

    def test_tables_written_as_data_are_discarded_with_their_code(self):
        for target, assembler, section in (
                (MINGW, "gcc", '.section .text$subject, "x"; .linkonce discard'),
                (MINGW, "clang", '.section .text$subject, "xr", discard, subject'),
                (MSVC, "clang", '.section .text, "xr", discard, subject')):
            with self.subTest(target=target, assembler=assembler):
                shared = f"{section}\n.globl subject\nsubject:{JUMP_PAST_A_PUSH}"
                caller = CALLER.replace("subject:\n", "")
                texts = [self.filtered(text, target=target, assembler=assembler) for text in (caller, shared, shared)]
                once, twice = (self.library(*texts[:n], target=target, assembler=assembler) for n in (2, 3))
                self.assertEqual(self.faults(twice), {})
                self.assertEqual(*(run("llvm-readobj-19", "-u", path).stdout.count("RuntimeFunction")
                                   for path in (once, twice)))

    def test_declared_layout_is_right_in_the_body(self):
        framed = "push %rbp; mov %rsp, %rbp; sub $32, %rsp; call {}; leave; ret\n"
        text = program(framed.format("inner") + "inner: " + framed.format("callee"))
        described = self.inject(text, "--skip", "inner")
        output = self.filtered(described, "--frame-layout", "generic", "--skip", "callee")
        self.assertEqual(self.faults(self.library(output)).keys(), {"inner+0", "inner+1"})


class Limits(WineTestCase):
    def test_32_bit_arm_is_refused(self):
        result = cfinject("--target", "thumbv7-pc-windows-msvc", input="bx lr\n")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("not supported", result.stderr)

    def check_warning(self, body, name, culprit):
        """The warning must point at the line of the instruction to blame."""
        text = program(body.replace("; ", "\n"))
        for assembler in ASSEMBLERS:
            self.filtered(text, warnings=[name], assembler=assembler, flags=["-Wa,--fatal-warnings"])
        line = int(re.search(r":(\d+):\d+: warning", cfinject("--target", MINGW, input=text).stderr)[1])
        self.assertEqual(text.splitlines()[line - 1].strip(), culprit)

    def test_vector_saved_on_a_realigned_stack(self):
        self.check_warning(
            "push %rbp; mov %rsp, %rbp; and $-32, %rsp; sub $32, %rsp; movaps %xmm6, (%rsp); nop; pxor %xmm6, %xmm6; "
            "movaps (%rsp), %xmm6; leave; ret", "seh-save", "movaps %xmm6, (%rsp)")

    def test_save_beyond_the_frame_pointers_reach(self):
        self.check_warning(
            "push %rbp; mov %rsp, %rbp; sub $512, %rsp; mov %rbx, (%rsp); xor %ebx, %ebx; and $-64, %rsp; nop; "
            "mov -512(%rbp), %rbx; leave; ret", "seh-save", "and $-64, %rsp")

    def test_allocation_that_is_no_multiple_of_eight(self):
        self.check_warning("sub $12, %rsp; nop; add $12, %rsp; ret", "seh-frame", "sub $12, %rsp")

    def test_return_address_in_a_register(self):
        self.check_warning("pop %r11; nop; push %r11; ret", "seh-frame", "pop %r11")

    def test_jump_that_looks_like_a_tail_call(self):
        self.check_warning("push %rbx; lea 1f(%rip), %rax; rex64 jmp *%rax; 1: pop %rbx; ret", "seh-jump",
                           "rex64 jmp *%rax")

    def test_frame_handed_to_another_file(self):
        self.check_warning("push %rbx; jmp elsewhere", "seh-jump", "jmp elsewhere")

    def test_call_with_nothing_after_it(self):
        self.check_warning("sub $40, %rsp; call abort", "seh-last-call", "call abort")
