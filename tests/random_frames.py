"""Writes random x86 programs that keep the calling convention, with frames that no compiler would make."""
import random


class Generator:
    def __init__(self, seed, word, most_switches=99):
        self.random, self.word, self.most_switches = random.Random(seed), word, most_switches
        prefix = "%r" if word == 8 else "%e"
        self.sp, self.bp, self.ax, self.cx = (prefix + name for name in ("sp", "bp", "ax", "cx"))
        others = ["%rbx", "%r12", "%r13", "%r14", "%r15"] if word == 8 else ["%ebx", "%esi", "%edi"]
        self.preserved = [self.bp, *others]
        self.pointer = ".quad" if word == 8 else ".long"
        self.labels = 0

    def program(self, count):
        lines = [".text", ".globl main"]
        for number in range(count):
            self.callees, self.out_of_line = [f"function{each}" for each in range(min(number, 3))], []
            self.switches = 0
            lines += [f"function{number}:", *self.block(0, [], []), *self.exit([]), *self.out_of_line]
        calls = [f"call function{number}" for number in range(count)]
        lines += ["main:", *calls * 3, "xor %eax, %eax", "ret", ".data", "coins: .long 0x6b2d91c7"]
        return "\n".join(lines) + "\n"

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def size(self):
        return self.word * self.random.choice([1, 2, 3, 15, 16, 17, 600])

    def block(self, depth, free, undo):
        """Leaves the stack as it finds it. It may overwrite the `free` registers; `undo` unwinds the frame."""
        shapes = [self.work, self.call] if depth > 4 else [
            self.work, self.call, self.push_save, self.push_save, self.slot_save, self.allocate, self.push_data,
            self.dynamic, self.branch, self.early_exit, self.slow_path, self.loop, self.switch]
        return [line for _ in range(self.random.randint(1, 2))
                for line in self.random.choice(shapes)(depth + 1, free, undo)]

    def around(self, before, after, depth, free, undo):
        return [*before, *self.block(depth, free, after + undo), *after]

    def exit(self, undo):
        return [*undo, self.random.choice(["ret", "ret", *(f"jmp {callee}" for callee in self.callees[:1])])]

    def work(self, depth, free, undo):
        return [f"mov ${self.random.randrange(99)}, {register}" for register in [self.ax, *free]]

    def call(self, depth, free, undo):
        return [f"call {self.random.choice(self.callees)}"] if self.callees else ["nop"]

    def push_save(self, depth, free, undo):
        register = self.random.choice(self.preserved)
        return self.around([f"push {register}"], [f"pop {register}"], depth, [*free, register], undo)

    def slot_save(self, depth, free, undo):
        register, size = self.random.choice(self.preserved), self.size()
        slot = f"{self.random.randrange(0, size, self.word)}({self.sp})"
        return self.around([f"sub ${size}, {self.sp}", f"mov {register}, {slot}"],
                           [f"mov {slot}, {register}", f"add ${size}, {self.sp}"], depth, [*free, register], undo)

    def move_stack(self, amount):
        return self.random.choice([
            [f"add ${amount}, {self.sp}"], [f"sub ${-amount}, {self.sp}"], [f"lea {amount}({self.sp}), {self.sp}"],
            [f"mov ${amount}, {self.ax}", f"add {self.ax}, {self.sp}"],
            [f"lea {amount}({self.sp}), {self.cx}", f"mov {self.cx}, {self.sp}"]])

    def allocate(self, depth, free, undo):
        size = self.size()
        return self.around(self.move_stack(-size), self.move_stack(size), depth, free, undo)

    def push_data(self, depth, free, undo):
        push = self.random.choice(["pushf", "push $7", f"push {self.ax}", f"push ({self.sp})"])
        return self.around([push], self.random.choice([[f"pop {self.cx}"], self.move_stack(self.word)]),
                           depth, free, undo)

    def dynamic(self, depth, free, undo):
        """The stack pointer moves by an unknown amount, while any preserved register remembers it."""
        # Within another such frame, a save could be two loads away, and a rule reaches only one.
        if any(line.startswith("lea") and self.sp not in line.split(",")[0] for line in undo):
            return self.work(depth, free, undo)
        register, bias = self.random.choice([self.bp, *self.preserved]), self.random.choice([0, 0, 128])
        move = self.random.choice([
            [f"and $-64, {self.sp}"], ["mov coins, %eax", "and $0x70, %eax", f"sub {self.ax}, {self.sp}"]])
        return self.around([f"push {register}", f"lea {-bias}({self.sp}), {register}", *move],
                           [f"lea {bias}({register}), {self.sp}", f"pop {register}"],
                           depth, [each for each in free if each != register], undo)

    def branch(self, depth, free, undo):
        other, end = self.label(), self.label()
        return ["roll coins", f"jc {other}", *self.block(depth, free, undo), f"jmp {end}",
                f"{other}:", *self.block(depth, free, undo), f"{end}:"]

    def early_exit(self, depth, free, undo):
        end = self.label()
        return ["roll coins", f"jc {end}", *self.exit(undo), f"{end}:"]

    def slow_path(self, depth, free, undo):
        path, back = self.label(), self.label()
        lines = [f"{path}:", *self.block(depth, free, undo), f"jmp {back}"]
        self.out_of_line += lines
        return ["roll coins", f"jc {path}", f"{back}:"]

    def loop(self, depth, free, undo):
        top, after = self.label(), [f"pop {self.cx}"]
        return ["push $2", f"{top}:", *self.block(depth, free, after + undo), f"decl ({self.sp})", f"jnz {top}", *after]

    def switch(self, depth, free, undo):
        if self.switches == self.most_switches:
            return self.work(depth, free, undo)
        self.switches += 1
        table, end, cases = self.label(), self.label(), [self.label(), self.label()]
        lines = ["roll coins", "mov coins, %eax", "and $1, %eax", f"jmp *{table}(,{self.ax},{self.word})",
                 ".section .rodata", f"{table}: {self.pointer} {', '.join(cases)}", ".text"]
        for case in cases:
            lines += [f"{case}:", *self.block(depth, free, undo), f"jmp {end}"]
        return [*lines, f"{end}:"]
