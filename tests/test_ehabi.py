"""ARM's exception tables, walked by libgcc's unwinder under QEMU."""
import re

from harness import MACHINES, PROGRAMS, Elf, TestCase, run

ARM, THUMB = MACHINES["arm"], MACHINES["thumb"]
SUBJECT = ".syntax unified\n.text\n.globl subject\n.type subject, %function\nsubject:\n"

# Each calls r0 with another frame, and leaves its own values in the registers that it has saved.
SHAPES = {
    "arguments pushed between calls": (3, """
        push {r4, lr}; mov r4, r0; blx r4
        push {r0-r3}; blx r4
        vpush {d8-d9}; vmov d8, r4, r4; vmov d9, r4, r4; blx r4
        vpop {d8-d9}; add sp, #16; pop {r4, pc}"""),
    "saves out of order, with gaps": (1, """
        sub sp, #48; str lr, [sp, #4]; str r5, [sp, #40]; str r9, [sp, #16]; vstr d12, [sp, #24]
        mov r5, #0; mov r9, r5; vmov d12, r5, r5; blx r0
        ldr lr, [sp, #4]; ldr r5, [sp, #40]; ldr r9, [sp, #16]; vldr d12, [sp, #24]; add sp, #48; bx lr"""),
    "a frame found through any register": (1, """
        push {r4, r6, lr}; add r6, sp, #4; and r1, r0, #0x38; add r1, #4; mov r4, sp; sub r4, r1; mov sp, r4
        mov r4, #0; blx r0
        sub r6, #4; mov sp, r6; pop {r4, r6, pc}"""),
    "the old stack pointer in a slot": (1, """
        push {r4, lr}; mov r1, sp; sub r4, r1, #64; bic r4, #31; mov sp, r4; str r1, [sp, #8]
        mov r4, #0; blx r0
        ldr r1, [sp, #8]; mov sp, r1; pop {r4, pc}"""),
    "saves after realignment": (1, """
        push {r4, r5, r7, lr}; add r7, sp, #8; sub r4, sp, #32; bic r4, #15; mov sp, r4
        vstmia sp, {d8-d9}; vmov d8, r4, r4; vmov d9, r4, r4; mov r4, #0; blx r0
        vldmia sp, {d8-d9}; sub r4, r7, #8; mov sp, r4; pop {r4, r5, r7, pc}"""),
}


class Unwinding(TestCase):
    machine = ARM

    def execute(self, *objects, arguments=()):
        path = self.new_path()
        run(f"{ARM.prefix}-g++", "-static", "-Wl,-z,noexecstack", *objects, "-o", path)
        return run("qemu-arm", path, *arguments, check=False, timeout=20)

    def driver(self):
        return self.assemble(self.compile(PROGRAMS / "arm" / "unwind_driver.cc", "-O1", compiler="g++"))

    def test_exceptions_pass_through_compiled_code(self):
        for machine, compiler, level in ((ARM, "g++", "-O2"), (THUMB, "g++", "-O0"), (THUMB, "clang++", "-O2")):
            with self.subTest(flags=machine.flags, compiler=compiler):
                source = PROGRAMS / "arm" / "exceptions.cc"
                building = {"target": machine, "assembler": compiler}
                text = self.compile(source, level, target=machine, compiler=compiler)
                # With the compiler's rules gone, only its handlers are left to survive.
                text = re.sub(r"^\s*\.(v?save|pad|setfp|movsp)\b.*\n", "", text, flags=re.M)
                output = self.filtered(text, "--existing", "replace", **building)
                self.assertEqual(self.execute(self.assemble(output, **building)).returncode, 0)

    def test_every_call_unwinds(self):
        driver = self.driver()
        for name, (calls, body) in SHAPES.items():
            for mode, assembler in ((".arm", "gcc"), (".thumb", "gcc"), (".thumb", "clang")):
                with self.subTest(name, mode=mode, assembler=assembler):
                    output = self.filtered(f"{mode}\n{SUBJECT}{body}\n", assembler=assembler)
                    result = self.execute(driver, self.assemble(output, assembler=assembler), arguments=["throw"])
                    self.assertEqual(result.stdout, f"probes={calls} traced={calls} caught={calls}")

    def traced(self, text, *options, warnings=()):
        output = self.filtered(text, *options, warnings=warnings)
        return self.execute(self.driver(), self.assemble(output)).stdout

    def test_a_return_address_in_a_register_stops_the_walk(self):
        text = SUBJECT + "push {r4, r5}; mov r4, lr; blx r0; mov lr, r4; pop {r4, r5}; bx lr\n"
        self.assertEqual(self.traced(text, warnings=["beyond-ehabi"]), "probes=1 traced=0")

    def test_only_declined_code_cannot_unwind(self):
        text = SUBJECT + """
            push {r4, r5, r6, lr}; mov r4, r0; blx r4
            mvn r5, sp; and r1, r4, #8; sub sp, r1; blx r4
            mvn r1, r5; sub r1, #0; mov sp, r1; pop {r4, r5, r6, pc}"""
        self.assertEqual(self.traced(text, warnings=["unknown-stack-pointer"]), "probes=2 traced=1")

    def test_a_skipped_function_does_not_inherit_an_entry(self):
        # Its neighbour's entry would fit it, and let the walk through.
        body = "push {r4, lr}; blx r0; pop {r4, pc}\n"
        text = f".type before, %function\nbefore: {body}{SUBJECT}{body}"
        self.assertEqual(self.traced(text), "probes=1 traced=1")
        self.assertEqual(self.traced(text, "--skip", "subject"), "probes=1 traced=0")

    def test_a_blanket_is_replaced(self):
        text = (".fnstart\n.save {fp, lr}\n.setfp fp, sp\n.type before, %function\nbefore: bx lr\n"
                f"{SUBJECT}push {{r4-r6, lr}}; blx r0; pop {{r4-r6, pc}}\n.fnend\n")
        self.assertEqual(self.traced(text), "probes=1 traced=1")

    def test_a_function_with_only_dwarf_tables_gains_an_entry(self):
        text = SUBJECT + (".cfi_startproc\npush {r4, lr}\n.cfi_def_cfa_offset 8\n.cfi_offset lr, -4\nblx r0\n"
                          "pop {r4, pc}\n.cfi_endproc\n")
        self.assertEqual(self.traced(text), "probes=1 traced=1")

    def test_a_handler_keeps_an_entry_that_would_have_to_be_split(self):
        text = SUBJECT + (".fnstart\n.personalityindex 1\npush {r4, lr}\n.save {r4, lr}\nblx r0\npop {r4, lr}\n"
                          "bx lr\n.Lcold: push {r4-r6, lr}\nbl abort\n.handlerdata\n.word 0\n.fnend\n")
        self.assertEqual(self.traced(text, "--existing", "replace", warnings=["handler-kept"]), "probes=1 traced=1")

    def test_previous_still_leads_back(self):
        text = '.text\n.section .text.other, "ax"\nother: bx lr\n.previous\n' + SUBJECT.replace(".text\n", "")
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.filtered(text + "bx lr\n", assembler=assembler)

    def test_a_function_inside_the_text_of_another(self):
        inner = '.pushsection .text.inner, "ax"\ninner: push {r5, lr}; blx r0; pop {r5, pc}\n.popsection\n'
        text = f"{SUBJECT}push {{r4, lr}}\n{inner}bl inner; pop {{r4, pc}}\n"
        self.assertEqual(self.traced(text), "probes=1 traced=1")

    def test_a_function_inside_the_entry_of_another(self):
        inner = '.pushsection .text.inner, "ax"\ninner: push {r5, lr}; blx r0; pop {r5, pc}\n.popsection\n'
        text = f"{SUBJECT}.fnstart\npush {{r4, lr}}\n.save {{r4, lr}}\n{inner}bl inner; pop {{r4, pc}}\n.fnend\n"
        self.assertEqual(self.traced(text, warnings=["misplaced-for-ehabi"]), "probes=1 traced=0")

    def test_a_later_subsection_leaves_the_table_sorted(self):
        inner = '.subsection 1\ninner: push {r4, lr}; blx r0; pop {r4, pc}\n.subsection 0\n'
        text = f"{inner}{SUBJECT}push {{r4, lr}}; mov r4, r0; bl inner; blx r4; pop {{r4, pc}}\n"
        self.assertEqual(self.traced(text, warnings=["misplaced-for-ehabi"]), "probes=2 traced=1")


class Labels(TestCase):
    machine = THUMB

    def test_a_type_changes_no_reference(self):
        text = """
            .syntax unified; .thumb; .text
        unused: bx lr
            .balign 4
        in_code: bx lr
        in_data: bx lr
        in_debug: bx lr
        .thumb_func
        marked: ldr r0, =in_code; bx lr
            .arm; .balign 4
        in_arm: bx lr
            .data; .word in_data, marked, in_arm
            .section .debug_info; .word in_debug
        """
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                elf = Elf(self.assemble(self.filtered(text, assembler=assembler), assembler=assembler))
                self.assertEqual({name: (symbol.value, symbol.size) for name, symbol in elf.functions().items()}, {
                    "unused": (1, 2), "in_code.code": (5, 2), "in_data.code": (7, 2), "in_debug.code": (9, 2),
                    "marked": (11, 4), "in_arm.code": (16, 4)})
