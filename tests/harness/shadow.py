"""The shadow stack: the calls that a program has really made, learnt from watching it step."""
import re
from collections import namedtuple

# `stack` is the caller's stack pointer; `preserved` holds its registers, by DWARF number.
Call = namedtuple("Call", "return_address stack preserved outer")

_X86_PREFIXES = bytes([0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3, *range(0x40, 0x50)])
_LONGEST_X86_INSTRUCTION = 15
# A retpoline calls `mov REGISTER, (%rsp)` or `lea 8(%rsp), %rsp`: what it pushed is no return address.
_RETPOLINE = re.compile(rb"[\x48\x4c]?(\x89[\x04\x0c\x14\x1c\x2c\x34\x3c]|\x8d\x64)\x24")


class ShadowStack:
    def __init__(self, state, function_at):
        self.call = None  # the innermost
        self._state, self._function_at = state, function_at
        self._machine, self._tracee = state.machine, state.tracee
        self._is_cut = False  # frames were abandoned, and the jump to the survivor is still to come
        self._open = {}  # by return address and stack pointer, so that a switch of stacks finds its way back

    def enter(self):
        """Records a call; the program is at the callee's first instruction."""
        machine, state, self._is_cut = self._machine, self._state, False
        stack = state.register(machine.stack_pointer)
        if machine.link_register is None:
            return_address, stack = state.load(stack), stack + machine.word
        else:
            return_address = state.register(machine.link_register) & machine.address_mask
        callee = self._function_at(self._tracee.pc)
        is_thunk = callee and ".get_pc_thunk." in callee.name  # its very job is to set a preserved register
        preserved = {} if is_thunk else {number: state.register(number) for number in machine.preserved}
        self.call = self._open[return_address, stack] = Call(return_address, stack, preserved, self.call)

    def step(self):
        tracee, machine = self._tracee, self._machine
        source, thumb, old_stack = tracee.pc, tracee.thumb, tracee.registers[machine.stack_pointer]
        tracee.step()
        if tracee.status is not None:
            return
        pc, stack = tracee.pc, tracee.registers[machine.stack_pointer]
        if self._has_called(source, thumb, old_stack - stack):
            self.enter()
        elif (pc, stack) in self._open:
            self.call = self._open.pop((pc, stack)).outer
        elif self.call and pc == self.call.return_address and stack > self.call.stack:  # the callee popped
            self._leave()
        elif self.call and stack > self.call.stack:
            self._abandon(stack)
        elif self.call and (stack == self.call.stack or self._is_cut) and self._has_landed_in_caller(source):
            self._leave()

    def _leave(self):
        self._open.pop((self.call.return_address, self.call.stack), None)
        self.call, self._is_cut = self.call.outer, False

    def _has_called(self, source, thumb, pushed):
        machine, tracee = self._machine, self._tracee
        if machine.link_register is None:
            if pushed != machine.word:
                return False
            code = tracee.read(source, _LONGEST_X86_INSTRUCTION).lstrip(_X86_PREFIXES)
            if code[0] != 0xe8 and not (code[0] == 0xff and code[1] >> 3 & 7 == 2):
                return False
            is_inside = self._function_at(tracee.pc) == self._function_at(source)
            if is_inside and _RETPOLINE.match(tracee.read(tracee.pc, 4)):
                return False
            following = self._state.load(tracee.registers[machine.stack_pointer])
        else:
            following = tracee.registers[machine.link_register] & machine.address_mask
            if not 0 < following - source <= 8:
                return False
            if following != source + machine.call_length(tracee.read(source, 2), thumb):
                return False
        # A call to the next instruction only reads the program counter, unless a function starts there.
        return tracee.pc != following or self._function_at(following) != self._function_at(source)

    def _abandon(self, stack):
        """Drops the calls whose frames an exception or a longjmp has cut off, unless this is another stack."""
        call = self.call
        while call and call.stack <= stack:
            call = call.outer
        while call and self.call is not call:
            self._leave()
        self._is_cut = call is not None

    def _has_landed_in_caller(self, source):
        """As at a landing pad. A tail call also has the caller's stack pointer, but goes to an entry."""
        pc = self._tracee.pc
        function = self._function_at(pc)
        return (function and pc != function.start and function != self._function_at(source)
                and function == self._function_at(self.call.return_address - 1))
