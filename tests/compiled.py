"""What the tests of RISC-V, MIPS and s390x share."""
from harness import PROGRAMS, TestCase, run, strip_unwind


class CompiledCase(TestCase):
    def check_frames(self, *builds, target=None):
        """Each build is a compiler and its flags. frames.c must be exact as mnemonics and as data words.

        A compiler's text goes to its own assembler.
        """
        for build in builds:
            compiler, *flags = build.split()
            building = {"target": target, "assembler": compiler, "flags": flags}
            text = strip_unwind(self.compile(PROGRAMS / "frames.c", *flags, target=target, compiler=compiler))
            with self.subTest("mnemonics", build=build):
                self.check(text, unjudged=["-lgcc"], **building)
            with self.subTest("words", build=build):
                self.check_words(self.link(text, unjudged=["-lgcc"], **building))

    def check_hand_written(self, name, **building):
        text = (PROGRAMS / name).read_text()
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                self.check(text, assembler=assembler, **building)
        with self.subTest("words"):
            self.check_words(self.link(text, **building))

    def libgcc_walks_through(self, text, *flags):
        """`text` defines `subject`, which calls its argument."""
        host = ["-O1", "-fasynchronous-unwind-tables", PROGRAMS / "walks_through.c"]
        program = self.link(text, libc=True, flags=flags, unjudged=host)
        return run(*self.machine.qemu, program.path, check=False, cwd=self.folder).returncode == 0
