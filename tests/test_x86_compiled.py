"""Compiled C for x86-64 and i386, without the compiler's directives, is exact at every instruction."""
from harness import MACHINES, PROGRAMS, TestCase, run, step, strip_unwind

FRAMES = PROGRAMS / "frames.c"
BUILDS = [
    (compiler, flags.split())
    for compiler in ("gcc", "clang")
    for flags in ("-O0", "-O2", "-Os -fno-pie", "-O3 -fPIC -fno-omit-frame-pointer",
                  "-O2 -fstack-clash-protection -fcf-protection")]


class X86_64Test(TestCase):
    def test_mnemonics_and_words(self):
        for compiler, flags in BUILDS:
            text = strip_unwind(self.compile(FRAMES, *flags, compiler=compiler))
            with self.subTest("mnemonics", compiler=compiler, flags=flags):
                self.check(text)
            with self.subTest("words", compiler=compiler, flags=flags):
                self.check_words(self.link(text))

    def test_intel_syntax(self):
        # clang cannot read its own Intel syntax for position-independent i386 code.
        for compiler, model in (("gcc", "-fpie"), ("clang", "-fno-pie")):
            with self.subTest(compiler):
                text = self.compile(FRAMES, "-O2", "-masm=intel", model, compiler=compiler)
                self.check(strip_unwind(text), assembler=compiler)

    def test_retpolines(self):
        for compiler, option in (("gcc", "-mindirect-branch=thunk-inline"), ("clang", "-mretpoline")):
            with self.subTest(compiler):
                self.check(strip_unwind(self.compile(FRAMES, "-O2", option, compiler=compiler)), assembler=compiler)

    def test_shared_thunk_that_is_entered_with_a_frame(self):
        source = """int step(int);
            int run(const char *code) { static void *ways[] = {&&more, &&done}; int sum = 0;
              more: sum += step(sum); goto *ways[(int)*code++]; done: return sum; }"""
        text = strip_unwind(self.compile(source, "-O2", "-mindirect-branch=thunk"))
        rows = self.inject(text, "--explain=__x86_indirect_thunk*", warnings=["conflicting-frames"])
        self.assertRegex(rows, r"ret +declined")

    def test_words_of_every_width(self):
        program = self.link(strip_unwind(self.compile(FRAMES, "-O1")))
        for width in (1, 2, 4, 8):
            with self.subTest(width):
                self.check_words(program, width=width)

    def test_no_rule_reads_beneath_the_stack_pointer(self):
        report = self.check(strip_unwind(self.compile(FRAMES, "-O2", "-mno-red-zone")))
        self.assertEqual(report.describe(report.below_stack), [])

    def test_the_compilers_directives_are_kept_or_replaced(self):
        text = self.compile(FRAMES, "-O2", "-g", "-fno-pie")
        self.assertEqual(self.inject(text), text)
        spoilt = text.replace(".cfi_def_cfa_offset ", ".cfi_def_cfa_offset 64+")
        self.assertTrue(step(self.link(self.inject(spoilt))).addresses("wrong"))
        self.check(spoilt, "--existing=replace")

    def test_libgcc_walks_from_every_instruction(self):
        def walks_and_losses(text):
            driver = ["-O1", "-maccumulate-outgoing-args", PROGRAMS / "trap_backtrace.c"]
            return [int(word) for word in run(self.link(text, libc=True, unjudged=driver).path).stdout.split()]

        # Under these names, the C library's functions do not stand in for the program's.
        # Position-independent i386 code would use the library's PC thunk, which has no table.
        flags = ["-Dmain=subject", "-Dmemset=own_memset", "-Dmemcpy=own_memcpy", "-fno-pie"]
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                text = strip_unwind(self.compile(FRAMES, "-O2", *flags, compiler=compiler))
                walks, losses = walks_and_losses(text)
                self.assertGreater(losses, 1000)
                self.assertEqual(walks_and_losses(self.inject(text)), [walks, 0])


class I386Test(X86_64Test):
    machine = MACHINES["i386"]

    def test_every_function_popping_its_arguments(self):
        for compiler, flags in BUILDS:
            text = strip_unwind(self.compile(FRAMES, *flags, "-mrtd", compiler=compiler))
            with self.subTest(compiler, flags=flags):
                self.check(text)

    def test_callees_that_pop_their_arguments(self):
        for compiler, flags in BUILDS:
            callers, callees = (
                strip_unwind(self.compile(PROGRAMS / "i386_calls.c", *flags, part, compiler=compiler))
                for part in ("-DCALLERS", "-DCALLEES"))
            with self.subTest("in another file", compiler=compiler, flags=flags):
                self.assert_exact(step(self.link(self.filtered(callers), self.filtered(callees))))
            with self.subTest("in the same image", compiler=compiler, flags=flags):
                self.check_words(self.link(callers, callees))
