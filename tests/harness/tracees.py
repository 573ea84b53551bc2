"""A running program that can be stepped: by ptrace on the host, or through QEMU's debugger stub.

After `run_to` and `step`, `pc` and `registers` (by DWARF number) are current. Once the program has ended,
`status` is its exit status, or minus the signal that killed it.
"""
import ctypes
import os
import signal
import socket
import struct
import subprocess
import tempfile
import time

from .tools import requires

_libc = ctypes.CDLL(None, use_errno=True)
_libc.ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]
_TRACEME, _CONTINUE, _SINGLESTEP, _GETREGS, _SETREGS, _SETOPTIONS = 0, 7, 9, 12, 13, 0x4200
_TRACE_CLONE, _KILL_ON_EXIT, _ALL_THREADS = 8, 1 << 20, 0x40000000

# Places in the kernel's user_regs_struct, in DWARF's order, for each word size.
_NATIVE_ORDER = {8: (10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0), 4: (10, 11, 12, 5, 19, 4, 13, 14)}
_NATIVE_PC = 16


class NativeTracee:
    """Steps the one thread that reaches the breakpoint; the others run freely."""
    thumb = False

    def __init__(self, machine, command):
        self._order = _NATIVE_ORDER[machine.word]
        self._raw = (ctypes.c_uint64 * 27)()
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, process_group=0,
            preexec_fn=lambda: _libc.ptrace(_TRACEME, 0, None, None))
        self._thread = self._process.pid
        self.status = None
        os.waitpid(self._thread, 0)
        _libc.ptrace(_SETOPTIONS, self._thread, None, _TRACE_CLONE | _KILL_ON_EXIT)
        self._memory = os.open(f"/proc/{self._thread}/mem", os.O_RDWR)

    def _resume(self, request, wanted):
        """Runs until a thread that is `wanted` traps, passing other signals on."""
        _libc.ptrace(request, self._thread, None, None)
        while True:
            thread, state = os.waitpid(-self._process.pid, _ALL_THREADS)
            if not os.WIFSTOPPED(state):
                if thread == self._process.pid:
                    self.status = self._process.returncode = os.waitstatus_to_exitcode(state)
                    return
                continue
            number = os.WSTOPSIG(state)
            if number == signal.SIGTRAP and not state >> 16 and wanted(thread):
                self._thread = thread
                _libc.ptrace(_GETREGS, thread, None, self._raw)
                self.pc = self._raw[_NATIVE_PC]
                self.registers = [self._raw[place] for place in self._order]
                return
            passed = 0 if number in (signal.SIGTRAP, signal.SIGSTOP) else number
            _libc.ptrace(request if thread == self._thread else _CONTINUE, thread, None, passed)

    def run_to(self, address):
        original = self.read(address, 1)
        os.pwrite(self._memory, b"\xcc", address)
        self._resume(_CONTINUE, lambda thread: True)
        if self.status is None:
            os.pwrite(self._memory, original, address)
            self.pc = self._raw[_NATIVE_PC] = self.pc - 1
            _libc.ptrace(_SETREGS, self._thread, None, self._raw)

    def run_to_trap(self):
        """Runs until the program raises SIGTRAP itself."""
        self._resume(_CONTINUE, lambda thread: True)

    def load_address(self, path):
        with open(f"/proc/{self._thread}/maps") as maps:
            return next(int(line.split("-")[0], 16) for line in maps if line.rstrip().endswith(str(path)))

    def step(self):
        self._resume(_SINGLESTEP, lambda thread: thread == self._thread)

    def finish(self):
        self._resume(_CONTINUE, lambda thread: False)

    def read(self, address, size):
        try:
            return os.pread(self._memory, size, address)
        except (OSError, OverflowError):
            return b""

    def close(self):
        os.close(self._memory)
        if self.status is None:
            os.kill(self._process.pid, signal.SIGKILL)
            self.finish()


class QemuTracee:
    def __init__(self, machine, command):
        requires(machine.qemu[0])
        self._machine = machine
        self._layout = ("<" if machine.order == "little" else ">") + "{}" + ("Q" if machine.word == 8 else "I")
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(120)
        self.status = None
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "stub")
            self._process = subprocess.Popen(
                [*machine.qemu, "-g", path, *command], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            while self._socket.connect_ex(path) != 0:
                assert self._process.poll() is None, "QEMU did not start"
                time.sleep(0.005)
        # The stub shows the float registers only to a client that has asked for their description.
        self._ask("qXfer:features:read:target.xml:0,ff")

    def _ask(self, request):
        """The leading + acknowledges the last reply."""
        self._socket.sendall(f"+${request}#{sum(request.encode()) & 255:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            part = self._socket.recv(8192)
            assert part, "QEMU closed its debugger connection"
            reply += part
        return reply[reply.index(b"$") + 1:-3].decode()

    def _resume(self, request):
        reply = self._ask(request)
        number = int(reply[1:3], 16)
        if reply[0] == "W" or number != signal.SIGTRAP:
            self.status = number if reply[0] == "W" else -number
            return
        packet = bytes.fromhex(self._ask("g"))
        words = struct.unpack_from(self._layout.format(len(packet) // self._machine.word), packet)
        self.pc = words[self._machine.stub_pc]
        self.registers = words[self._machine.stub_first:][:32]
        self.thumb = bool(words[-1] & 0x20)  # ARM's packet ends with the CPSR

    def run_to(self, address):
        self._ask(f"Z0,{address:x},4")
        self._resume("c")
        if self.status is None:
            self._ask(f"z0,{address:x},4")

    def step(self):
        self._resume("s")

    def finish(self):
        self._resume("c")

    def read(self, address, size):
        reply = self._ask(f"m{address:x},{size:x}")
        return b"" if reply.startswith("E") else bytes.fromhex(reply)

    def read_float(self, stub_number):
        return int.from_bytes(bytes.fromhex(self._ask(f"p{stub_number:x}"))[:8], self._machine.order)

    def close(self):
        self._process.kill()
        self._process.wait()
        self._socket.close()
