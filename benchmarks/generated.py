"""Seeded sources, for the shapes and sizes that no program at hand has."""
import random

SAVED = ["%rbx", "%rbp", "%r12", "%r13", "%r14", "%r15"]
SCRATCH = ["%rax", "%rcx", "%rdx", "%rsi", "%rdi", "%r8", "%r9"]

MACROS = r"""
.macro enter name, size, registers:vararg
    .globl \name
\name:
    .irp register, \registers
    push %\register
    .endr
    sub $\size, %rsp
.endm
.macro exit size, registers:vararg
    add $\size, %rsp
    .irp register, \registers
    pop %\register
    .endr
    ret
.endm
.macro round a, b, slot, turn=7
    add \slot * 8(%rsp), %\a
    .if \slot & 1
    xor %\a, %\b
    .else
    and %\a, %\b
    .endif
    rol $\turn, %\b
.endm
"""

DART_STATEMENTS = [
    "total = total * {0} + items.length ~/ {1};",
    "for (final item in items) {{ if (item % {1} == 0) total += item ^ {0}; }}",
    "items.add((total >> {2}) & {0});",
    "label = '$label {0} $total';",
    "try {{ total += int.parse(label) * {1}; }} on FormatException {{ total -= {0}; }}",
    "total += items.where((item) => item > total + {0}).length;",
    "switch (total % 3) {{ case 0: total += {0}; case 1: label += '{1}'; default: items.clear(); }}",
    "if (total > {0}) throw StateError(label);",
    "total += (total / {1} + {2}.5).floor();",
]


def blocks(count: int, generator: random.Random) -> list[str]:
    """Basic blocks of ten lines that use sixteen stack slots."""
    lines = []
    for _ in range(count):
        for _ in range(6):
            operation = generator.choice(["movq", "addq", "xorq", "cmpq"])
            source = generator.choice([f"{8 * generator.randrange(16)}(%rsp)", f"${generator.randrange(999)}"])
            lines.append(f"\t{operation} {source}, {generator.choice(SCRATCH)}")
        label = f".L{generator.getrandbits(48)}"
        lines += [f"\tje {label}", "\tcall external", f"\tmovq %rax, {8 * generator.randrange(16)}(%rsp)", f"{label}:"]
    return lines


def functions(count: int, block_count: int = 4) -> str:
    generator = random.Random(1)
    lines = ["\t.text"]
    for number in range(count):
        saved = SAVED[:generator.choice([1, 3, 5])]
        lines += [f"\t.type f{number}, @function", f"f{number}:", *(f"\tpushq {name}" for name in saved)]
        lines += ["\tsubq $128, %rsp", *blocks(block_count, generator), "\taddq $128, %rsp"]
        lines += [*(f"\tpopq {name}" for name in reversed(saved)), "\tret", f"\t.size f{number}, .-f{number}"]
    return "\n".join(lines) + "\n"


def one_line(count: int) -> str:
    return functions(count).replace("\n", ";") + "\n"


def macro_calls(count: int) -> str:
    generator = random.Random(2)
    lines = [MACROS, ".text"]
    for number in range(count):
        lines.append(f"enter f{number}, 136, rbx, rbp, r12, r13")
        for _ in range(16):
            first, second = generator.sample(["rax", "rbx", "rcx", "rbp", "r12", "r13"], 2)
            lines.append(f"round {first}, {second}, {generator.randrange(16)}, {generator.randrange(1, 64)}")
        lines += [".rept 4", "round rax, rdx, 3", ".endr", "exit 136, r13, r12, rbp, rbx"]
    return "\n".join(lines) + "\n"


def dart_program(count: int) -> str:
    """server.dart, and `count` functions more."""
    generator = random.Random(3)
    lines = ["import 'server.dart' as server;"]
    for number in range(count):
        waits = number % 8 == 0
        lines.append(f"Object f{number}(List<int> items, int total, String label) {'async' * waits} {{")
        for statement in generator.choices(DART_STATEMENTS, k=generator.randrange(1, 7)):
            lines.append(statement.format(*(generator.randrange(2, limit) for limit in (99999, 99, 9))))
        lines.append(f"{'await null;' * waits} return total + label.length; }}")
    lines.append(f"const all = [{', '.join(f'f{number}' for number in range(count))}];")
    lines.append("main(List<String> words) { server.main(words); all[words.length]([1], words.length, words[0]); }")
    return "\n".join(lines) + "\n"
