"""Whatever GNU as takes goes through: macros, includes, odd layouts, and code as any kind of data."""
import re

from harness import PROGRAMS, TestCase, cfinject, run

MACROS = (PROGRAMS / "macros.s").read_text()
FRAME = ("\t.text\n\t.globl main\nmain:\n\tpush %rbx\n\tsub $16, %rsp\n"
         "\txor %eax, %eax\n\tadd $16, %rsp\n\tpop %rbx\n\tret\n")
FRAME_BYTES = [0x53, 0x48, 0x83, 0xec, 0x10, 0x31, 0xc0, 0x48, 0x83, 0xc4, 0x10, 0x5b, 0xc3, 0xcc, 0xcc, 0xcc]


def main_of(body):
    return f".text\n.globl main\n.type main,@function\nmain:\n{body}\n"


class Macros(TestCase):
    def test_every_feature_is_exact(self):
        self.check(MACROS)

    def test_a_call_is_expanded_only_for_a_rule_inside_it(self):
        output = self.inject(MACROS)
        self.assertEqual(len(re.findall(r"^\tcount_down 2", output, re.M)), 2)
        self.assertIn("function parameters", output)
        self.assertNotIn("\tsave rbx, rbp, r12", output)

    def test_includes_and_definitions(self):
        folder = self.folder / "some headers"
        folder.mkdir()
        (folder / "open.inc").write_text('.include "size.inc"\n.macro open\npush %rbx\nsub $SIZE,%rsp\n.endm')
        (folder / "size.inc").write_text(".ifdef LARGE\nSIZE = LARGE\n.else\nSIZE = 8\n.endif\n")
        (folder / "close.inc").write_text("add $SIZE,%rsp\n.byte 0x5b\n.byte 0x31,0xc0\n")
        text = '.include "open.inc"\n' + main_of('open\n.include "close.inc"\nret')
        self.check(text, "-I", folder, "--defsym", "LARGE=0x40", flags=["-I", folder, "-Wa,--defsym,LARGE=0x40"])

    def test_repeated_data_outside_code_has_no_limit(self):
        text = ".data\n.rept 1000000000\n\t.quad 0\n\t.endr\n"
        self.assertEqual(cfinject(input=text).stdout, text)

    def test_code_that_only_the_assembler_can_decide_on(self):
        text = main_of("nop\n.if . - main > 0\npush %rax\n.endif\nnop\npop %rax\nxor %eax,%eax\nret")
        self.check(text)


class Lines(TestCase):
    def line_table(self, *command, **options):
        path = self.new_path(".o")
        run("as", "-g", *command, "-o", path, cwd=self.folder, **options)
        listing = run("objdump", "-dl", path).stdout
        return re.findall(r"^/\S+:\d+|^ +[0-9a-f]+:", listing, re.M)

    def test_debug_lines_are_the_users(self):
        (self.folder / "body.inc").write_text("push %rax\n\npop %rax\n")
        source = self.write(MACROS + '\nlast: .include "body.inc"\nret\n')
        output = cfinject(source.name, cwd=self.folder).stdout
        self.assertEqual(self.line_table(input=output), self.line_table(source.name))

    def test_the_assemblers_messages_name_the_users_lines(self):
        for opening in ("", '.file "unit.c"\n', '# 40 "unit.S"\n'):
            with self.subTest(opening):
                source = self.write(opening + "f:\n.rept 2\npush %rax\nbogus\n.endr\n\nworse\nret\n")
                piped = run("as", "-o", self.new_path(), input=cfinject(source).stdout, check=False)
                direct = run("as", "-o", self.new_path(), source, check=False)
                self.assertIn("Error", direct.stderr)
                self.assertEqual(piped.stderr, direct.stderr.replace("unit.c", str(source)))

    def test_our_messages_follow_line_markers(self):
        result = cfinject(input='# 7 "unit.S"\nf:\n  sub %rdi,%rsp\n  call g\n')
        self.assertRegex(result.stderr, r"^unit\.S:8:3: warning: .*\[unknown-stack-pointer\]\n +sub %rdi,%rsp\n")


class Layouts(TestCase):
    def test_files_as_people_save_them(self):
        variants = {
            "CRLF": FRAME.replace("\n", "\r\n"),
            "upper case": FRAME.upper().replace("MAIN", "main"),
            "no final newline": FRAME.rstrip(),
            "one line": FRAME.replace("\n", ";"),
            "bytes in comments": FRAME.replace("\n", " # caf\udce9 \x01\"'\n") + "/* \x00\x7f */\n",
            "blanks": FRAME.replace(",", " , ").replace("main:", "  main :").replace("\n", " \t\n\f"),
            "no preprocessing": "#NO_APP\n" + FRAME.replace("\t", "").replace(", ", ",") + "#APP\n# note\n#NO_APP\n",
            "prose": "# if the count is zero\n# define the frame\n# endif\n#include <unused.h>\n" + FRAME,
            "text after .end": FRAME + ".end\nnot assembly /* at all\n",
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.check(text)

    def test_a_byte_order_mark_is_dropped(self):
        self.assertEqual(cfinject(input="\ufeff" + FRAME).stdout, cfinject(input=FRAME).stdout)

    def test_syntax_switches_in_mid_file(self):
        self.check(main_of("push %rbx\n.intel_syntax noprefix\nSUB RSP, 16 + 8\nmov qword ptr 8[rsp], r12\n"
                           "mov r12, rsp\nmov r12, [rsp+2*4]\n.att_syntax\nadd $24,%rsp\npop %rbx\n"
                           "xor %eax,%eax\nret"))

    def test_sections_interleave(self):
        self.check(main_of('push %rbx\n.pushsection .rodata\n.quad 1\n.popsection\njmp 1f\n.subsection 1\n'
                           '1: push %rbp\njmp 2f\n.previous\n2: pop %rbp\n.section .data\n.byte 0x50\n.text\n'
                           'pop %rbx\nxor %eax,%eax\nret'))

    def test_unlisted_mnemonics_cost_no_rule(self):
        text = ("f: push %rbx\nvpternlogd $1,(%rsp){1to16},%zmm17,%zmm18{%k1}{z}\n{vex} vpdpbusd %ymm1,%ymm2,%ymm3\n"
                "tileloadd (%rsp,%rbx),%tmm1\nfrobnicate %rsp,%r16\npush2 %r12,%r13\npop2 %r13,%r12\npop %rbx\nret\n")
        rules = [line[46:].strip() for line in cfinject("--explain", input=text).stdout.splitlines()]
        self.assertEqual([re.search(r"cfa=\S+", rule)[0] for rule in rules[-4:]],
                         ["cfa=rsp+16", "cfa=rsp+32", "cfa=rsp+16", "cfa=rsp+8"])


class Words(TestCase):
    def test_every_kind_of_data(self):
        code = bytes(FRAME_BYTES)

        def words(size, form="{:#x}"):
            return [form.format(int.from_bytes(code[i:i + size], "little")) for i in range(0, len(code), size)]

        escaped = "".join(f"\\{byte:03o}" for byte in code)
        spellings = {
            "bytes": ".byte " + ",".join(words(1, "{}")),
            "octal and binary": ".byte " + " , ".join(words(1, "0{:o}")[:8] + words(1, "{:#b}")[8:]),
            "shorts": ".short " + ", ".join(words(2)),
            "longs": "\n".join(f"\t.long {word}" for word in words(4)),
            "a list of longs": ".long " + ",".join(words(4, "{}")),
            "negative quads": "\n".join(f".quad {int(word, 0) - 2 ** 64}" for word in words(8)),
            "octa": ".octa " + words(16)[0],
            "octa with a comment": f".OCTA {words(16)[0]} # all of it",
            "expressions": ".long " + ", /* next */ ".join(f"({word} ^ 1) ^ 1" for word in words(4)),
            "strings": f'.ascii "{escaped[:12]}", "{escaped[12:]}"',
            "mixed": ".fill 1,1,0x53\nsub $16,%rsp\n.2byte 0xc031\n.long 0x10c48348\npop %rbx\n.byte 0xf3\nret",
        }
        for name, text in spellings.items():
            with self.subTest(name):
                self.check(main_of(text))

    def test_untyped_words_run_on_into_a_global_label(self):
        self.check(".text\n.globl main, middle\nmain: .byte 0x53, 0x55\nmiddle: .byte 0x5d, 0x5b, 0x31, 0xc0, 0xc3\n")

    def test_symbolic_words_inside_instructions(self):
        self.check(main_of(".byte 83,72,141,29\n.long main - . - 4\n.byte 233\n.long 1f - . - 4\n.byte 6,6\n"
                           "1: .byte 49,192,91,195"))

    def test_a_word_with_no_rule_inside_stays_whole(self):
        output = self.filtered(main_of(".byte 0x53\n.quad 0x9090909090909090\n.quad 0xc35bc03190909090"))
        self.assertIn(".quad 0x9090909090909090\n", output)

    def test_data_in_text_gets_no_rules(self):
        table = ", ".join(hex(0x428a2f98 * (i + 1) % 2 ** 32) for i in range(64))
        text = f'.text\n.globl table\ntable: .long {table}\nmessage: .string "Hello, world"\n'
        text += '.type o,@object\no: .byte 0xc3\n'
        self.assertEqual(cfinject(input=text).stdout, text)

    def test_an_encoding_that_zydis_lacks(self):
        # APX's `add %r16, %r17` with a REX2 prefix, and an EVEX instruction in an unassigned place.
        for unknown in ("0xd5,0x58,0x01,0xc1", "0x62,0xf4,0x7c,0x18,0x01,0x44,0x24,0x08"):
            with self.subTest(unknown):
                text = f".type f,@function\nf: .byte 0x53,{unknown},0x55,0x5d,0x5b,0xc3\n"
                result = cfinject("--explain", input=text)
                self.assertEqual(result.stderr, "")
                self.assertEqual(re.findall(r"cfa=rsp\+(\d+)", result.stdout), ["8", "16", "16", "24", "16", "8"])
