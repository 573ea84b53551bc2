"""Single-steps a program, and at each instruction holds its unwind tables against the shadow stack.

An instruction is
- right:    the tables give the true return address, stack pointer and preserved registers;
- declined: they say that the return address is undefined;
- lost:     they say so of a preserved register, and are right about the rest;
- missing:  no entry covers it;
- wrong:    anything else.
"""
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .elf import Elf
from .layout import Layout
from .machines import Machine
from .shadow import ShadowStack
from .tracees import NativeTracee, QemuTracee
from .unwinder import SAME, UNDEFINED, Tables, evaluate

_VISITS_JUDGED = 3  # of one instruction from one call site


@dataclass(frozen=True)
class Program:
    machine: Machine
    path: Path
    judged: frozenset  # the names of the functions to judge


class Report:
    """Addresses are those of the linked file."""

    def __init__(self, layout):
        self.layout = layout
        self.verdicts = {}  # for each instruction that ran, the first verdict that was not "right"
        self.reasons = {}  # for each that is wrong
        self.below_stack = set()  # those whose rule reads from beneath the stack pointer
        self.status = None  # the program's exit status; None if it was cut short

    def addresses(self, *verdicts):
        return {address for address, verdict in self.verdicts.items() if verdict in verdicts}

    def ran(self, place):
        """The instructions that ran in a function, given by name, or in a pair (first label, label past the end)."""
        if isinstance(place, str):
            start, end, _ = self.layout.function_at(self.layout.labels[place])
        else:
            start, end = (self.layout.labels[label] for label in place)
        return {address for address in self.verdicts if start <= address < end}

    def by_function(self):
        """Maps each function that ran to a Counter of verdicts."""
        counts = defaultdict(Counter)
        for address, verdict in self.verdicts.items():
            counts[self.layout.function_at(address).name][verdict] += 1
        return dict(counts)

    def describe(self, addresses):
        lines = []
        for address in sorted(addresses):
            function = self.layout.function_at(address)
            lines.append(f"{function.name}+{address - function.start:#x} ({address:#x}): "
                         f"{self.verdicts[address]} {self.reasons.get(address, '')}".rstrip())
        return lines


class _State:
    """The stopped program's registers and memory."""

    def __init__(self, machine, tracee):
        self.machine, self.tracee = machine, tracee
        self.mask = (1 << 8 * machine.word) - 1
        self.lowest_load = self.mask

    def register(self, number):
        if number in self.machine.stub_floats:
            return self.tracee.read_float(self.machine.stub_floats[number])
        return self.tracee.registers[number]

    def load(self, address, size=None):
        self.lowest_load = min(self.lowest_load, address)
        return int.from_bytes(self.tracee.read(address, size or self.machine.word), self.machine.order)

    def recover(self, rule, number, cfa):
        """The value that the rule gives a register in the caller."""
        if rule.registers[number] in (SAME, UNDEFINED):
            return self.register(number)
        result, is_value = evaluate(rule.registers[number], self, cfa)
        return result if is_value else self.load(result, 8 if number in self.machine.stub_floats else None)


def _judge(rule, call, state):
    """Returns the verdict and, where that is "wrong", the reason."""
    machine = state.machine
    if rule is None:
        return "missing", None
    if rule.registers[rule.return_column] == UNDEFINED:
        return "declined", None
    if machine.link_register is None and rule.registers[rule.return_column] == SAME:
        return "wrong", "no rule for the return address"
    cfa, _ = evaluate(rule.cfa, state)
    found = {"return address": state.recover(rule, rule.return_column, cfa) & machine.address_mask}
    true = {"return address": call.return_address, "stack pointer": call.stack}
    if rule.registers[machine.stack_pointer] in (SAME, UNDEFINED):
        found["stack pointer"] = cfa - machine.entry_offset
    else:
        found["stack pointer"] = state.recover(rule, machine.stack_pointer, cfa)
    verdict = "right"
    for number, value in call.preserved.items():
        if rule.registers[number] == UNDEFINED:
            verdict = "lost"
        else:
            found[f"register {number}"], true[f"register {number}"] = state.recover(rule, number, cfa), value
    reason = ", ".join(f"{name} {found[name]:#x}, not {true[name]:#x}" for name in true if found[name] != true[name])
    return ("wrong", reason) if reason else (verdict, None)


def watch(program, tracee, tables=None, limit=500_000, bias=0, at_entry=True):
    """Steps a stopped program until its function returns or `limit` steps are made, and returns the Report.

    `bias` is the address at which `program.path` is loaded, if it is a shared object.
    """
    machine = program.machine
    report = Report(Layout(Elf(program.path), machine.address_mask))

    @cache
    def function_at(address):
        function = report.layout.function_at(address - bias)
        return function and function._replace(start=function.start + bias, end=function.end + bias)

    state = _State(machine, tracee)
    shadow = ShadowStack(state, function_at)
    visits = Counter()
    if at_entry:
        shadow.enter()
    with closing(Tables(tables or program.path, machine)) as unwind_tables:
        rule_at = cache(unwind_tables.rule_at)
        for _ in range(limit):
            if tracee.status is not None or (at_entry and not shadow.call):
                break
            function, address = function_at(tracee.pc), tracee.pc - bias
            if shadow.call and function and function.name in program.judged:
                visits[address, shadow.call.return_address] += 1
                if visits[address, shadow.call.return_address] <= _VISITS_JUDGED:
                    _record(report, address, rule_at(address), shadow.call, state)
            shadow.step()
        else:
            return report
    if tracee.status is None:
        tracee.finish()
    report.status = tracee.status
    return report


def _record(report, address, rule, call, state):
    state.lowest_load = state.mask
    verdict, reason = _judge(rule, call, state)
    if report.verdicts.get(address, "right") == "right":
        report.verdicts[address] = verdict
        if reason:
            report.reasons[address] = reason
    if verdict == "right" and state.lowest_load < state.register(state.machine.stack_pointer):
        report.below_stack.add(address)


def step(program, entry="main", **options):
    """Runs a program that is linked at a fixed address, and steps it from `entry` until that returns.

    `tables=` names another file, linked at the same addresses, whose unwind tables are to be judged.
    """
    machine = program.machine
    address = Layout(Elf(program.path), machine.address_mask).labels[entry]
    with closing((QemuTracee if machine.qemu else NativeTracee)(machine, [str(program.path)])) as tracee:
        tracee.run_to(address)
        assert tracee.status is None, f"the program ended with {tracee.status} before it reached {entry}"
        return watch(program, tracee, **options)
