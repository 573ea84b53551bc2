"""--frame-layout, walked by libgcc's unwinder, and --check=frame-pointers, which reads the same layouts."""
import re

from harness import MACHINES, TestCase, cfinject, run, strip_unwind

# Each link of the chain notes its own return address, and has locals of another size.
CHAIN = """
void probe(void), use(char *);
extern void *expected[];
#define LINK(name, depth, size, callee) __attribute__((noinline)) void name(void) { \\
  char locals[size]; use(locals); expected[depth] = __builtin_return_address(0); callee(); use(locals); }
LINK(inner, 0, 8, probe)
LINK(middle, 1, 200, inner)
LINK(outer, 2, 40, middle)
"""

# No compiler builds this frame.
MIPS_CHAIN = ".option pic0\n.set noreorder\n" + "".join(f"""
.globl {name}
.type {name}, @function
{name}:
    addiu $sp, $sp, -8; sw $31, 4($sp); sw $30, 0($sp); move $30, $sp; addiu $sp, $sp, -{size}
    lui $8, %hi(expected + {4 * depth}); sw $31, %lo(expected + {4 * depth})($8)
    lui $25, %hi({callee}); addiu $25, $25, %lo({callee}); jalr $25; nop
    move $sp, $30; lw $30, 0($sp); lw $31, 4($sp); jr $31; addiu $sp, $sp, 8
""" for depth, (name, size, callee) in enumerate([("inner", 16, "probe"), ("middle", 200, "inner"),
                                                  ("outer", 40, "middle")]))

# The walk starts in probe, comes to inner, and must then find the three return addresses. It prints how many it did.
WALKER = """
#include <stdio.h>
#include <unwind.h>
void outer(void);
void *expected[3];
static int frames, found;
void use(char *locals) { *locals = 0; }
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
  if (++frames <= 2) return _URC_NO_REASON;
  if ((_Unwind_GetIP(context) | 1) != ((_Unwind_Ptr)expected[found] | 1)) return _URC_END_OF_STACK;
  return ++found < 3 ? _URC_NO_REASON : _URC_END_OF_STACK;
}
void probe(void) { _Unwind_Backtrace(visit, 0); printf("%d", found); }
int main(void) { outer(); return 0; }
"""

KEEP = "-fno-omit-frame-pointer"

# (layout, machine, the compiler and flags that build it)
BUILDS = [
    ("generic", "x86_64", "gcc", [KEEP]),
    ("generic", "i386", "gcc", [KEEP, "-fno-pic"]),
    ("generic", "aarch64", "gcc", [KEEP]),
    ("arm-gcc", "arm", "gcc", [KEEP]),
    ("arm-clang", "arm", "clang", [KEEP]),
    ("thumb", "thumb", "clang", [KEEP]),
    ("apcs", "arm", "gcc", [KEEP, "-mapcs-frame"]),
    ("riscv", "riscv64", "gcc", [KEEP]),
    ("s390x-backchain", "s390x", "gcc", ["-mbackchain"]),
]


class LayoutCase(TestCase):
    def chain(self, machine, compiler, flags):
        return strip_unwind(self.compile(CHAIN, "-O2", *flags, target=MACHINES[machine], compiler=compiler))


class Walks(LayoutCase):
    def frames_found(self, text, layout, machine, assembler="gcc"):
        machine = MACHINES[machine]
        output = self.filtered(text, "--frame-layout", layout, target=machine, assembler=assembler)
        program = self.link(output, target=machine, assembler=assembler, libc=True,
                            unjudged=["-fasynchronous-unwind-tables", self.write(WALKER, ".c")])
        return int(run(*machine.qemu, program.path).stdout)

    def test_compiled_frames(self):
        for layout, machine, compiler, flags in BUILDS:
            with self.subTest(layout=layout, machine=machine):
                self.assertEqual(self.frames_found(self.chain(machine, compiler, flags), layout, machine, compiler), 3)

    def test_mips(self):
        for machine in ("mipsel", "mips"):
            with self.subTest(machine):
                self.assertEqual(self.frames_found(MIPS_CHAIN, "mips", machine), 3)

    def test_the_wrong_layout_loses_the_caller(self):
        self.assertEqual(self.frames_found(self.chain("arm", "gcc", [KEEP]), "arm-clang", "arm"), 0)

    def test_a_layout_of_another_isa_is_refused(self):
        for layout, triple in (("apcs", "x86_64-linux-gnu"), ("generic", "s390x-linux-gnu"), ("vax", "arm-linux")):
            with self.subTest(layout):
                result = cfinject("--target", triple, "--frame-layout", layout, input="")
                self.assertEqual(result.returncode, 2)
                self.assertIn(layout, result.stderr)


class FramePointerCheck(LayoutCase):
    def listed(self, text, machine, *options):
        """Maps each function that is listed to what the walk does there."""
        result = cfinject("--target", MACHINES[machine].triple, "--check=frame-pointers", *options, input=text)
        found = dict(re.findall(r"warning: in '(\w+)'.*\[frame-pointer-(\w+)\]$", result.stderr, re.M))
        self.assertEqual((result.returncode, result.stdout), (int(bool(found)), ""), result.stderr)
        self.messages = result.stderr
        return found

    def test_each_layout_accepts_its_own_frames(self):
        for layout, machine, compiler, flags in BUILDS:
            with self.subTest(layout=layout, machine=machine):
                text = self.chain(machine, compiler, flags)
                self.assertEqual(self.listed(text, machine, "--frame-layout", layout), {})
        self.assertEqual(self.listed(MIPS_CHAIN, "mipsel"), {})

    def test_default_layouts(self):
        for layout, machine, compiler, flags in BUILDS:
            with self.subTest(layout=layout, machine=machine):
                listed = self.listed(self.chain(machine, compiler, flags), machine)
                if layout in ("arm-clang", "thumb", "apcs"):
                    self.assertEqual(len(listed), 3)
                    self.assertIn(f"layout arm-gcc; this function follows {layout}", self.messages)
                else:
                    self.assertEqual(listed, {})

    def test_gcc_builds_no_record_in_thumb_code(self):
        listed = self.listed(self.chain("thumb", "gcc", [KEEP]), "thumb", "--frame-layout", "thumb")
        self.assertEqual(listed, dict.fromkeys(["inner", "middle", "outer"], "stops"))

    def test_s390x_without_a_back_chain(self):
        listed = self.listed(self.chain("s390x", "gcc", []), "s390x")
        self.assertEqual(listed, dict.fromkeys(["inner", "middle", "outer"], "stops"))

    def test_skips_and_stops(self):
        text = """
            leaf: lea 1(%rdi), %eax; ret
            framed: push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; ret
            early_exit: test %edi, %edi; jz 1f; push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; 1: ret
            frameless: push %rax; call leaf; pop %rcx; ret
            late_frame: push %rax; call leaf; pop %rcx; push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; ret
            pushes_first: push %rbx; push %rbp; mov %rsp, %rbp; call leaf; pop %rbp; pop %rbx; ret
            leaf_with_data: push %rbp; mov %rdi, %rbp; mov (%rbp), %eax; pop %rbp; ret
        """
        self.assertEqual(self.listed(text, "x86_64"), {
            "frameless": "skips", "late_frame": "skips", "pushes_first": "stops", "leaf_with_data": "stops"})
