"""The `as` wrapper, under real compiler drivers."""
import shutil
from pathlib import Path

from harness import CFINJECT, MACHINES, PROGRAMS, Elf, Program, requires, run, step
from installed import BARE, InstalledTestCase

NO_TABLES = ["-O2", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fno-stack-protector"]
CLANG = ["clang-19", "-fno-integrated-as"]
MINGW = "x86_64-w64-mingw32"
MACRO = ".macro open\npush %rbx\n.endm\n"


class WrapperTestCase(InstalledTestCase):
    def setUp(self):
        super().setUp()
        self.directory = Path(self.call("cfinject", "--print-as-dir").stdout.removesuffix("\n"))
        self.wrapper, self.option = self.directory / "as", f"-B{self.directory}"
        self.put("bare.s", BARE)


class Drivers(WrapperTestCase):
    def assert_filters_c(self, machine, *driver):
        self.call(*driver, *machine.flags, self.option, *NO_TABLES, "-c", PROGRAMS / "frames.c", "-o", "frames.o")
        unit = self.folder / "frames.o"
        linked = self.link(target=machine, unjudged=[unit, "-lgcc"]).path
        self.assert_exact(step(Program(machine, linked, frozenset(each.name for each in Elf(unit).code_symbols()))))

    def test_gcc_on_every_target(self):
        for name in ("x86_64", "i386", "aarch64", "arm", "riscv64", "mips", "s390x"):
            with self.subTest(name):
                self.assert_filters_c(MACHINES[name], MACHINES[name].gcc)

    def test_clang_natively_and_across(self):
        self.assert_filters_c(MACHINES["x86_64"], *CLANG)
        self.assert_filters_c(MACHINES["aarch64"], *CLANG, "--target=aarch64-unknown-linux-gnu")
        self.assert_filters_c(MACHINES["s390x"], *CLANG, "@" + self.put("flags", "-target s390x-linux-gnu").name)

    def test_flags_that_change_the_target(self):
        self.assert_filters_c(MACHINES["i386"], "gcc", "-m32")
        self.assert_filters_c(MACHINES["mipsel"], "mips-linux-gnu-gcc", "-EL")

    def test_pipe_debug_and_cpp(self):
        self.put("cpp.S", "#define SAVED %rbx\n" + BARE.replace("%rbx", "SAVED"))
        for driver in (["gcc"], ["gcc", "-pipe"], CLANG):
            for source, first_line in (("bare.s", 4), ("cpp.S", 5)):
                with self.subTest(driver=driver, source=source):
                    self.assertEqual(self.call(*driver, self.option, "-g", "-c", source, "-o", "f.o").stderr, "")
                    self.assertEqual(self.frame_sizes("f.o"), [16, 8])
                    place = self.call("addr2line", "-e", "f.o", "1").stdout
                    self.assertEqual(place, f"{self.folder / source}:{first_line + 1}\n")

    def test_link_time_optimisation(self):
        source = self.put("trace.c", """
            #include <execinfo.h>
            __attribute__((noinline)) int depth(void) { void *frames[9]; return backtrace(frames, 9); }
            int main(void) { return depth() - 1; }""")
        self.call("gcc", *NO_TABLES, "-flto", source, "-o", "without")
        self.call("gcc", *NO_TABLES, "-flto", self.option, source, "-o", "with")
        self.assertEqual(run(self.folder / "without", check=False).returncode, 0)
        self.assertGreater(run(self.folder / "with", check=False).returncode, 2)

    def test_mingw(self):
        self.put("win.s", BARE.replace("@PLT", ""))
        wrapped = [f"{MINGW}-gcc", "-wrapper", "cfinject,--wrap", "-c"]
        for command in (wrapped, [*CLANG, f"--target={MINGW}", self.option, "-c"]):
            self.call(*command, "win.s", "-o", "win.o")
            self.assertIn("PUSH_NONVOL reg=RBX", self.call("llvm-readobj-19", "-u", "win.o").stdout)
        self.call(*wrapped, self.put("empty.c", "void f(void) {}"))
        piped = self.call(*wrapped, "-pipe", "empty.c", check=False)
        self.assertNotEqual(piped.returncode, 0)
        self.assertIn("drop -pipe", piped.stderr)

    def test_in_the_build_tree(self):
        directory = run(CFINJECT, "--print-as-dir").stdout.strip()
        self.call("gcc", f"-B{directory}", "-c", "bare.s")
        self.assertEqual(self.frame_sizes("bare.o"), [16, 8])


class FindingTheAssembler(WrapperTestCase):
    def script(self, name, body):
        path = self.put(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def test_never_runs_itself(self):
        other = self.folder / "other"
        other.mkdir()
        shutil.copy(self.wrapper, other / "as")
        path = f"{self.directory}:{other}:{self.directory}:{self.environment['PATH']}"
        for command in ([self.wrapper], ["gcc", "-c"], ["gcc", self.option, self.option, "-c"]):
            self.call(*command, "bare.s", "-o", "f.o", variables={"PATH": path, "COMPILER_PATH": str(self.directory)})
            self.assertEqual(self.frame_sizes("f.o"), [16, 8])

    def test_a_loop_through_a_script_is_an_error(self):
        script = self.script("loop", f'exec "{self.wrapper}" "$@"')
        result = self.call(self.wrapper, "bare.s", variables={"CFINJECT_AS": str(script)}, check=False)
        self.assertEqual(result.returncode, 2)
        self.assertIn("leads back to cfinject", result.stderr)

    def test_another_prefix_keeps_its_assembler(self):
        self.script("tools/as", f'echo "$@" >arguments; exec {shutil.which("as")} "$@"')
        self.call("gcc", self.option, "-Btools", "-Wa,--noexecstack", "-c", "bare.s")
        self.assertEqual((self.folder / "arguments").read_text(), "--64 --noexecstack -o bare.o\n")
        self.assertEqual(self.frame_sizes("bare.o"), [16, 8])

    def test_target_from_the_name(self):
        requires("aarch64-linux-gnu-as")
        link = self.folder / "aarch64-linux-gnu-as"
        link.symlink_to(self.wrapper)
        self.put("a64.s", "f: stp x29, x30, [sp, -32]!\nbl g\nldp x29, x30, [sp], 32\nret\n")
        for command in ([link], ["cfinject", "--wrap", link.name]):
            self.call(*command, "a64.s", "-o", "f.o")
            self.assertEqual(self.frame_sizes("f.o"), [32, 0])

    def test_an_assembler_of_any_name(self):
        self.call("cfinject", "--wrap", self.script("gas", 'exec as "$@"'), "bare.s", "-o", "f.o")
        self.assertEqual(self.frame_sizes("f.o"), [16, 8])

    def test_the_assemblers_status_comes_back(self):
        self.put("long.s", BARE + "nop\n" * 500_000)
        for body, status in (("exit 7", 7), ("kill -TERM $$", 143)):
            variables = {"CFINJECT_AS": str(self.script("stand-in", body))}
            self.assertEqual(self.call(self.wrapper, "long.s", variables=variables, check=False).returncode, status)


class Arguments(WrapperTestCase):
    def assert_frame(self, *arguments, sizes=(16, 8), **options):
        self.assertEqual(self.call(self.wrapper, *arguments, "-o", "f.o", **options).stderr, "")
        self.assertEqual(self.frame_sizes("f.o"), list(sizes))

    def test_standard_input(self):
        self.assert_frame(input=BARE)
        self.assert_frame("-", input=BARE)

    def test_several_inputs_are_one_text(self):
        self.put("macro.s", MACRO + "f: open")
        self.assert_frame("macro.s", "--", input="call g\npop %rbx\nret\n")

    def test_text_after_the_end(self):
        self.assert_frame(self.put("ends.s", BARE + ".end\n" + "# more than a pipe holds\n" * 100_000))

    def test_includes_and_symbols(self):
        self.put("some headers/macro.inc", MACRO)
        self.put("f.s", '.include "macro.inc"\nf: open\nsub $N, %rsp\ncall g\nadd $N, %rsp\npop %rbx\nret\n')
        self.assert_frame("-I", "some headers", "--defsym", "N=32", "f.s", sizes=(16, 48, 16, 8))
        self.put("inner", '-defsym=N=64 "f.s"')
        self.put("outer", "-Isome\\ headers\n@inner")
        self.assert_frame("@outer", sizes=(16, 80, 16, 8))

    def test_options_that_change_the_syntax(self):
        self.assert_frame("-msyntax=intel", "-mnaked-reg", input="f: sub rsp, 8\ncall g\nadd rsp, 8\nret\n")
        self.assert_frame("--alternate", input=".macro open n\nsub $n, %rsp\n.endm\nf: open 8\npop %rax\nret\n")

    def test_thumb_by_option(self):
        self.put("thumb.s", "f: .short 0xb510, 0xbd10\n")  # push {r4, lr}; pop {r4, pc}
        self.call("cfinject", "--wrap", "arm-linux-gnueabihf-as", "-mthumb", "thumb.s", "-o", "f.o")
        self.assertEqual(self.frame_sizes("f.o"), [8])

    def test_our_flags(self):
        self.assert_frame("bare.s", sizes=(), variables={"CFINJECT_FLAGS": "--skip f --report 'a report'"})
        self.assertIn('"f"', (self.folder / "a report").read_text())

    def test_check_reports_and_changes_nothing(self):
        variables = {"CFINJECT_FLAGS": "--check"}
        self.assert_frame(self.write(self.inject(BARE)), variables=variables)
        self.assertEqual(self.call(self.wrapper, "bare.s", variables=variables, check=False).returncode, 1)

    def test_says_what_the_assembler_says(self):
        self.put("typo.s", BARE + "misspelt %rax\n.warning \"late\"\n")
        for arguments in (["--version"], ["typo.s"], ["-", "typo.s"], ["absent.s"], ["--no-such-option", "bare.s"]):
            with self.subTest(arguments):
                ours, theirs = (self.call(program, *arguments, check=False) for program in (self.wrapper, "as"))
                self.assertEqual(ours.returncode, theirs.returncode)
                self.assertEqual(ours.stdout, theirs.stdout)
                self.assertEqual(ours.stderr.replace(shutil.which("as"), "as"), theirs.stderr)

    def test_a_failing_filter_leaves_no_object(self):
        self.put("f.o", "stale")
        self.put("unclosed.s", BARE + ".macro unclosed\n")
        result = self.call(self.wrapper, "unclosed.s", "-o", "f.o", check=False)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"^unclosed\.s:8:\d+: error")
        self.assertFalse((self.folder / "f.o").exists())
