"""The command line, the promises, and bad input."""
import json
import os
import pty
import re
import resource
import subprocess

from harness import CFINJECT, ROOT, TestCase, cfinject, run

FUNCTION = ".text\nf:\n\tpush %rbx\n\tpop %rbx\n\tret\n"
OWN = "own:\n\t.cfi_startproc\n\tpush %rbx\n\t.cfi_def_cfa_offset 99\n\tpop %rbx\n\tret\n\t.cfi_endproc\n"
BLANKET = ".cfi_startproc\n.cfi_def_cfa 6,16\n.globl a,b\na: push %rbx\npop %rbx\nret\nb: ret\n.cfi_endproc\n"
DOUBTFUL = "g:\n\tsub %rdi, %rsp\n\tcall f\n"


class Options(TestCase):
    def frames(self, text):
        """Maps each FDE's range to the CFA rules that readelf finds in it."""
        dump = run("readelf", "--debug-dump=frames-interp", self.assemble(text)).stdout
        return {re.search(r"pc=0*(\w+)\.\.0*(\w+)", entry).groups(): re.findall(r"^\w{16} (\S+)", entry, re.M)
                for entry in dump.split("\n\n") if " FDE " in entry}

    def statuses(self, text, *options):
        report = self.new_path(".json")
        cfinject("--report", report, *options, input=text)
        return {entry["name"]: entry["status"] for entry in json.loads(report.read_text())["functions"]}

    def test_existing_tables(self):
        exact = ["rsp+8", "rsp+16", "rsp+8"]
        cases = [(OWN, "auto", {("0", "3"): ["rsp+8", "rsp+99"]}), (OWN, "replace", {("0", "3"): exact}),
                 (BLANKET, "auto", {("0", "3"): exact, ("3", "4"): []}), (BLANKET, "keep", {("0", "4"): []})]
        for text, mode, frames in cases:
            with self.subTest(mode=mode, text=text):
                self.assertEqual(self.frames(self.filtered(text, "--existing", mode)), frames)

    def test_a_signal_frame_and_a_written_table_survive_replacement(self):
        written = ('w: nop\n.Lend:\n.globl v\nv: ret\n.section .eh_frame,"a"\n.long 12, 4\n.long w - .\n'
                   '.long .Lend - w\n')
        text = OWN.replace("\tpush", "\t.cfi_signal_frame\n\tpush") + written.replace("nop", "ret")
        self.assertEqual(self.statuses(text, "--existing=replace"), {"own": "kept", "w": "kept", "v": "exact"})

    def test_skip(self):
        self.assertEqual(cfinject("--skip", "[fg]*", input=FUNCTION + DOUBTFUL).stdout, FUNCTION + DOUBTFUL)

    def test_noreturn(self):
        text = "f: test %edi,%edi\njz 1f\njmp *%rax\n1: push %rax\ncall die\n.Lcase: jmp elsewhere\n"
        last_rule = cfinject("--explain", "--noreturn", "die", input=text).stdout.splitlines()[-1]
        self.assertIn("cfa=rsp+8 ", last_rule)

    def test_abi(self):
        text = "f: push %rsi\npop %rsi\nret\n"
        self.assertNotIn("rsi=", cfinject("--explain", input=text).stdout)
        self.assertIn("rsi=[cfa-16]", cfinject("--explain", "--abi", "win64", input=text).stdout)

    def test_explain_takes_a_glob(self):
        listing = cfinject("--explain=f", input=FUNCTION + OWN).stdout
        self.assertRegex(
            listing, r"^f:\n  push %rbx +cfa=rsp\+8 .*\n  pop %rbx +cfa=rsp\+16 rbx=\[cfa-16\].*\n  ret.*\n$")

    def test_strict(self):
        self.assertEqual(cfinject(input=DOUBTFUL).returncode, 0)
        self.assertEqual(cfinject("--strict", input=DOUBTFUL).returncode, 1)
        self.assertEqual(cfinject("--strict", input=FUNCTION).returncode, 0)

    def test_report(self):
        name = 'a \\"b\\" $(c) \udcff é'
        text = FUNCTION + OWN + f'.globl "{name}"\n"{name}": ret\n.globl s\ns: ret\n.globl g\n' + DOUBTFUL
        self.assertEqual(self.statuses(text, "--skip=s"),
                         {"f": "exact", "own": "kept", 'a "b" $(c) ÿ é': "exact", "s": "skipped", "g": "partial"})

    def test_a_label_defined_twice_is_left_to_the_assembler(self):
        text = FUNCTION + '.section .text.other,"ax"\n' + "nop\n" * 99 + "f: ret\n"
        self.assertEqual(self.statuses(text)["f"], "exact")

    def test_names_stay_text(self):
        source = self.folder / 'a"\n.error "injected'
        source.write_text('"x; .error \\"y\\" # z": push %rax\npop %rax\nret\n')
        symbols = run("readelf", "-sW", self.assemble(cfinject(source).stdout)).stdout
        self.assertRegex(symbols, r'3 FUNC .* x; \.error "y" # z\n')

    def test_output_may_be_the_input_or_a_link(self):
        source = self.write(FUNCTION)
        source.chmod(0o640)
        link = self.folder / "link.s"
        link.symlink_to(source)
        self.assertEqual(cfinject("-o", link, source).returncode, 0)
        self.assertEqual(source.read_text(), cfinject(input=FUNCTION).stdout)
        self.assertEqual((link.is_symlink(), source.stat().st_mode & 0o777), (True, 0o640))

    def test_help_and_version(self):
        self.assertRegex(cfinject("--version").stdout, r"^cfinject \d+\.\d+\.\d+\n$")
        manual = (ROOT / "docs" / "cfinject.1").read_text().replace("\\-", "-")
        options = set(re.findall(r"--[a-z-]+", cfinject("--help").stdout))
        self.assertGreater(len(options), 10)
        self.assertEqual([option for option in options if option not in manual], [])

    def test_colour_only_on_a_terminal(self):
        for environment, coloured in (({"TERM": "xterm"}, True), ({"TERM": "xterm", "NO_COLOR": "1"}, False)):
            ours, theirs = pty.openpty()
            subprocess.run([CFINJECT], input=DOUBTFUL.encode(), stdout=subprocess.DEVNULL, stderr=theirs,
                           env=environment)
            self.assertEqual(b"\x1b[" in os.read(ours, 4096), coloured)
            os.close(ours)
            os.close(theirs)


class BadInput(TestCase):
    def assert_refused(self, text, pattern, *options, status=1, **running):
        """One message, the status, an untouched -o file, and a pipe that cannot succeed."""
        source, output = self.write(text), self.write("precious")
        before = set(self.folder.iterdir())
        result = cfinject(*options, "-o", output, source, cwd=self.folder, **running)
        messages = [line for line in result.stderr.splitlines() if not line.startswith(" ")]
        self.assertEqual((result.returncode, len(messages)), (status, 1), result.stderr[:2000])
        self.assertRegex(messages[0].replace(str(source), "FILE"), pattern)
        self.assertEqual((output.read_text(), set(self.folder.iterdir())), ("precious", before))
        self.assertNotEqual(run("as", "-o", "/dev/null", input=result.stdout, check=False).returncode, 0)

    def test_errors_name_their_line(self):
        cases = {
            "nop\n.macro m\nnop\n": r"^FILE:2:1: error: .*\.endm \[unclosed-block\]",
            "nop\n.rept 2\n": r"^FILE:2:1: error: .*\.endr \[unclosed-block\]",
            "nop\n  .if 1\nnop\n": r"^FILE:2:3: error: .*\[unbalanced-conditional\]",
            "nop\n.endif\n": r"^FILE:2:1: error: .*\[unbalanced-conditional\]",
            ".macro m\n.if 1\n.endm\nm\n": r"^FILE:4:1: error: .*\[unbalanced-conditional\]",
            ".macro m a:req\n.endm\nm\n": r"^FILE:3:1: error: .*\[macro-arguments\]",
            'nop\n.include "absent.inc"\n': r"^FILE:2:1: error: .*absent\.inc.*\[missing-include\]",
            "\x7fELF\x02\x01\x01\x00": r"^FILE:1:1: error: .*\[binary-input\]",
            "\udcff\udcfen\x00o\x00p\x00": r"^FILE:1:1: error: .*UTF-16.*\[binary-input\]",
            "nop\n#ifdef WIDE\npush %rax\n#endif\n": r"^FILE:2:1: error: .*cpp.*\[needs-cpp\]",
            "#define ROOM 8\nsub $ROOM, %rsp\n": r"^FILE:2:1: error: ROOM .*\[needs-cpp\]",
            "#include <asm.h>\nENTRY(f)\n": r"^FILE:1:1: error: .*\[needs-cpp\]",
            "f: stp x29, x30, [sp, #-16]!\nmov x29, sp\nret\n": r"^FILE:1:4: error: .*--target.*\[wrong-target\]",
            "f: pushl %ebp\n": r"^FILE:1:4: error: .*--target.*\[wrong-target\]",
            ".def f; .scl 2; .endef\n": r"^FILE:1:1: error: .*--target.*\[wrong-target\]",
            ".cfi_startproc\n.cfi_def_cfa x29, 16\n": r"^FILE:2:1: error: .*--target.*\[wrong-target\]",
        }
        for text, pattern in cases.items():
            with self.subTest(text):
                self.assert_refused(text, pattern)

    def test_limits(self):
        (self.folder / "self.inc").write_text('.include "self.inc"\n')
        doubling = ".macro m0\nnop\n.endm\n" + "".join(f".macro m{i + 1}\nm{i}\nm{i}\n.endm\n" for i in range(40))
        cases = {
            ".macro m\nm\n.endm\nm\n": "nesting-limit",
            '.include "self.inc"\n': "nesting-limit",
            ".rept 1000000000\nnop\n.endr\n": "expansion-limit",
            ".macro m a\nm \\a\\a\n.endm\nm x\n": "expansion-limit",
            doubling + "m40\n": "expansion-limit",
            ".byte " + "(" * 100000 + "1" + ")" * 100000: "expression-limit",
        }
        for text, name in cases.items():
            with self.subTest(text[:30]):
                self.assert_refused(text, rf"^FILE:\d+:\d+: error: .*\[{name}\]")

    def test_depths_within_the_limits(self):
        text = ".macro m n\n.if \\n\nm \"(\\n-1)\"\n.endif\n.endm\nf: m 90\n"
        text += "sub $" + "(" * 900 + "8" + ")" * 900 + ",%rsp\nnop\n"
        self.assertIn("cfa=rsp+16", cfinject("--explain", input=text).stdout)

    def test_usage(self):
        for options in (["--target", "sparc-linux"], ["--target", "armv7-pc-windows-msvc"], ["--abi", "none"],
                        ["--existing", "maybe"], ["--defsym", "X"], ["--frame-layout", "mips"], ["other.s"]):
            with self.subTest(options):
                self.assert_refused(FUNCTION, r"^cfinject: ", *options, status=2)

    def test_missing_input(self):
        result = cfinject(self.folder / "absent.s")
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, r"^cfinject: cannot read .*absent\.s: No such file")

    def test_no_room_for_the_output(self):
        self.assert_refused(FUNCTION + "# text\n" * 1000, r"^cfinject: cannot write .*: File too large", status=2,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))

    def test_full_device_and_closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open("/dev/full", "w") as full, open(writing, "w") as closed:
            for stream, reason in ((full, "No space left on device"), (closed, "Broken pipe")):
                result = subprocess.run([CFINJECT], input=FUNCTION, stdout=stream, stderr=subprocess.PIPE, text=True)
                self.assertEqual((result.returncode, result.stderr),
                                 (2, f"cfinject: cannot write to standard output: {reason}\n"))

    def test_what_as_only_warns_about(self):
        for tail, name in (("/* open", "unclosed-comment"), ('.data\n.ascii "open\n', "unclosed-string")):
            with self.subTest(name):
                self.assertIn(".cfi_endproc", self.filtered(FUNCTION + tail, warnings=[name]))

    def test_each_problem_is_documented(self):
        sources = "".join(path.read_text() for folder in ("lexer", "parser", "emit", "check", "cli")
                          for path in (ROOT / folder).rglob("*.[cl]"))
        names = set(re.findall(r'SEVERITY_(?:WARNING|ERROR),\s+"([a-z-]+)"', sources))
        manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
        self.assertGreater(len(names), 15)
        self.assertEqual(sorted(name for name in names if name not in manual), [])
