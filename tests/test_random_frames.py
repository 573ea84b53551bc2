"""Seeded random frames are run and unwound from every step; their bytes stay, and a second run changes nothing."""
from harness import MACHINES, TestCase
from random_frames import Generator

SEEDS = range(20)
FUNCTIONS = 12


class X86_64Test(TestCase):
    def test_mnemonics_and_words(self):
        for seed in SEEDS:
            text = Generator(seed, self.machine.word).program(FUNCTIONS)
            with self.subTest("mnemonics", seed=seed):
                self.check(text)
            with self.subTest("words", seed=seed):
                self.check_words(self.link(text))


class I386Test(X86_64Test):
    machine = MACHINES["i386"]
