"""The idioms of hand-written x86-64 code, one file each: exact, or declined just where nothing can be known."""
from harness import PROGRAMS, Elf, TestCase, step


def idiom(name):
    return (PROGRAMS / "idioms" / f"{name}.s").read_text()


class IdiomTest(TestCase):
    def test_no_type_or_size(self):
        self.check(idiom("no_type_or_size"))
        functions = Elf(self.assemble(self.inject(idiom("no_type_or_size")))).functions()
        self.assertEqual({name: symbol.size for name, symbol in functions.items()},
                         {"main": 17, "framed": 14, "leaf": 6})

    def test_two_labels_on_one_entry(self):
        self.check(idiom("two_labels"))

    def test_global_labels_in_mid_function(self):
        self.check(idiom("global_in_the_middle"))

    def test_a_scratch_register_across_a_helper(self):
        self.check(idiom("scratch_across_helper"))

    def test_numeric_labels(self):
        self.check(idiom("numeric_labels"))

    def test_intel_syntax(self):
        self.check(idiom("intel_syntax"))

    def test_prefixes_alone_on_a_line(self):
        self.check(idiom("lone_prefixes"))

    def test_instructions_as_bytes(self):
        self.check(idiom("instructions_as_bytes"))

    def test_rept_and_org_tables(self):
        self.check(idiom("tables"))

    def test_nested_jump_tables(self):
        self.check(idiom("nested_tables"))
        self.check_words(self.link(idiom("nested_tables")))

    def test_rbp_as_data(self):
        self.check(idiom("rbp_as_data"))

    def test_rbp_set_up_late(self):
        self.check(idiom("late_frame_pointer"))

    def test_return_address_in_a_register(self):
        self.check(idiom("return_address_in_register"))

    def test_path_with_no_caller(self):
        self.check(idiom("no_caller"), declined=[(".Leither", ".Lchild")])
        program = self.link(self.inject(idiom("no_caller")))
        self.assert_exact(step(program, entry=".Lchild"), declined=[(".Lchild", ".Lparent")])

    def test_old_stack_pointer_in_a_slot(self):
        self.check(idiom("stack_pointer_in_slot"))

    def test_lazy_binder(self):
        self.check(idiom("lazy_binder"))

    def test_landing_pad_that_only_jumps_away(self):
        # Nothing names the pad or its cold part. A tail call would not destroy rbx, so the pad has the frame.
        rows = self.inject(""".globl f
            f: push %rbx; call g; pop %rbx; ret
            mov %rax, %rbx; jmp elsewhere""" + "\n", "--explain")
        self.assertRegex(rows, r"jmp elsewhere +cfa=rsp\+16 rbx=\[cfa-16\]")

    def test_call_to_the_next_instruction(self):
        self.check(idiom("call_to_next"))

    def test_stack_switches(self):
        self.check(idiom("stack_switch"), declined=[(".Lswitched", ".Lswitch_end"), (".Ljumping", ".Ljump_end")])

    def test_stack_switches_in_words(self):
        program = self.link(idiom("stack_switch"))
        self.check_words(program, declined=[(".Lswitched", ".Lswitch_end"), (".Ljumping", ".Ljump_end")])

    def test_data_between_the_words_of_a_function(self):
        self.check_words(self.link(idiom("data_between")))

    def test_function_split_over_two_files(self):
        halves = [self.filtered(idiom(name)) for name in ("split_first_half", "split_second_half")]
        self.assert_exact(step(self.link(*halves)))
