"""The machines that programs are built for and stepped on. Registers go by their DWARF numbers."""
from dataclasses import dataclass, field, replace
from typing import Callable, Optional


@dataclass(frozen=True)
class Machine:
    """A test varies one with dataclasses.replace, for other flags or another convention."""
    triple: str  # for cfinject and clang
    prefix: str  # of the GNU tools
    word: int
    stack_pointer: int
    preserved: tuple
    start: str  # a freestanding program's entry: marks the preserved registers, calls main, exits
    link_register: Optional[int] = None  # None where a call pushes the return address
    entry_offset: int = 0  # the CFA minus the caller's stack pointer
    address_mask: int = -1  # drops the Thumb bit or a pointer's signature
    order: str = "little"
    flags: tuple = ()  # for the compilers, also when they assemble and link
    qemu: tuple = ()  # empty where the host runs the program
    stub_pc: int = 0  # places among the words of the debugger stub's register packet
    stub_first: int = 0
    stub_floats: dict = field(default_factory=dict)  # the float registers' numbers in the stub
    libdw_views: tuple = (None,)  # ELF machine numbers to show libdw in place of the true one; see unwinder.Tables
    # From the bytes of an instruction and whether the CPU is in Thumb state: how far on a call would return.
    call_length: Callable = lambda code, thumb: 4

    @property
    def gcc(self):
        return f"{self.prefix}-gcc"


def _marks(template, registers):
    return "".join(template.format(name, 0x711 + 17 * index) + "\n" for index, name in enumerate(registers))


_X86_64 = Machine(
    "x86_64-linux-gnu", "x86_64-linux-gnu", word=8, stack_pointer=7, preserved=(3, 6, 12, 13, 14, 15),
    libdw_views=(None, 3),
    start=_marks("mov ${1}, %{0}", ["rbx", "rbp", "r12", "r13", "r14", "r15"])
    + "call main; mov %eax, %edi; mov $231, %eax; syscall")

_I386 = Machine(
    "i686-linux-gnu", "i686-linux-gnu", word=4, stack_pointer=4, preserved=(3, 5, 6, 7),
    start=_marks("mov ${1}, %{0}", ["ebx", "ebp", "esi", "edi"])
    + "call main; mov %eax, %ebx; mov $252, %eax; int $0x80")

_AARCH64 = Machine(
    "aarch64-linux-gnu", "aarch64-linux-gnu", word=8, stack_pointer=31,
    preserved=(*range(19, 30), *range(72, 80)),
    start=_marks("mov x{0}, #{1}", range(19, 30)) + _marks("mov x0, #{1}; fmov d{0}, x0", range(8, 16))
    + "bl main; mov x8, #94; svc #0",
    link_register=30, address_mask=(1 << 48) - 1, qemu=("qemu-aarch64", "-cpu", "max,pauth-impdef=on"),
    stub_pc=32, stub_floats={64 + number: 34 + number for number in range(32)})

_ARM = Machine(
    "arm-linux-gnueabihf", "arm-linux-gnueabihf", word=4, stack_pointer=13,
    preserved=(*range(4, 12), *range(264, 272)),
    start=".arm\n" + _marks("movw r{0}, #{1}", range(4, 12))
    + _marks("movw r0, #{1}; vmov d{0}, r0, r0", range(8, 16)) + "bl main; mov r7, #248; svc #0\n"
    + _marks(".weak __aeabi_unwind_cpp_pr{0}; __aeabi_unwind_cpp_pr{0}:", range(3)),
    link_register=14, address_mask=~1, flags=("-marm",), qemu=("qemu-arm",), stub_pc=15, libdw_views=(None, 22),
    stub_floats={256 + number: 26 + number for number in range(32)},
    call_length=lambda code, thumb: 2 if thumb and code[1] < 0xe8 else 4)

_RISCV_SAVED = (8, 9, *range(18, 28))
_RISCV64 = Machine(
    "riscv64-linux-gnu", "riscv64-linux-gnu", word=8, stack_pointer=2,
    preserved=(*_RISCV_SAVED, *(32 + number for number in _RISCV_SAVED)),
    start=".option norelax; lla gp, __global_pointer$\n" + _marks("li x{0}, {1}", _RISCV_SAVED)
    + "#ifdef __riscv_d\n" + _marks("li a0, {1}; fcvt.d.w f{0}, a0", _RISCV_SAVED) + "#endif\n"
    + "call main; li a7, 94; ecall",
    link_register=1, qemu=("qemu-riscv64",), stub_pc=32,
    stub_floats={32 + number: 33 + number for number in range(32)},
    call_length=lambda code, thumb: 4 if code[0] & 3 == 3 else 2)

# QEMU steps a branch and its delay slot singly, so it is the slot that is seen to call.
_MIPS_SAVED = (*range(16, 24), 30)
_MIPSEL = Machine(
    "mipsel-linux-gnu", "mipsel-linux-gnu", word=4, stack_pointer=29, preserved=_MIPS_SAVED,
    start=_marks("li ${0}, {1}", _MIPS_SAVED)
    + "addiu $sp, -16; lui $25, %hi(main); addiu $25, %lo(main); jalr $25; move $4, $2; li $2, 4246; syscall",
    link_register=31, qemu=("qemu-mipsel",), stub_pc=37, libdw_views=(40, 20))

_S390X_FLOATS = (0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15)
_S390X = Machine(
    "s390x-linux-gnu", "s390x-linux-gnu", word=8, stack_pointer=15,
    preserved=(*range(6, 14), *range(24, 32)),
    start=_marks("lghi %r{0}, {1}", range(6, 14)) + _marks("lghi %r0, {1}; ldgr %f{0}, %r0", range(8, 16))
    + "aghi %r15, -160; brasl %r14, main; svc 248",
    link_register=14, entry_offset=160, order="big", qemu=("qemu-s390x",), stub_pc=1, stub_first=2,
    stub_floats={dwarf: 35 + number for dwarf, number in enumerate(_S390X_FLOATS, 16)},
    call_length=lambda code, thumb: (2, 4, 4, 6)[code[0] >> 6])

MACHINES = {
    "x86_64": _X86_64,
    "i386": _I386,
    "aarch64": _AARCH64,
    "arm": _ARM,
    "thumb": replace(_ARM, flags=("-mthumb",)),
    "riscv64": _RISCV64,
    "riscv32": replace(_RISCV64, triple="riscv32-linux-gnu", word=4, qemu=("qemu-riscv32",),
                       flags=("-march=rv32gc", "-mabi=ilp32d")),
    "mipsel": _MIPSEL,
    "mips": replace(_MIPSEL, triple="mips-linux-gnu", prefix="mips-linux-gnu", order="big", qemu=("qemu-mips",)),
    "s390x": _S390X,
}
