"""Seeded random frames are run and unwound from every step; their bytes stay, and a second run changes nothing."""
from harness import MACHINES, TestCase
from random_frames import Generator

SEEDS = range(20)
FUNCTIONS = 12


class X86_64Test(TestCase):
    def programs(self, **shape):
        for seed in SEEDS:
            yield seed, Generator(seed, self.machine.word, **shape).program(FUNCTIONS)

    def test_mnemonics(self):
        for seed, text in self.programs():
            with self.subTest(seed=seed):
                self.check(text)

    def test_words(self):
        for seed, text in self.programs(most_switches=1):
            with self.subTest(seed=seed):
                self.check_words(self.link(text))

    def test_words_with_many_jump_tables_are_never_wrong(self):
        """Words do not show their tables, so a case may lose a rule where several jumps could lead to it."""
        for seed, text in self.programs():
            with self.subTest(seed=seed):
                verdicts = list(self.step_words(self.link(text)).verdicts.values())
                self.assertEqual(set(verdicts) - {"right", "lost", "declined", "missing"}, set())
                self.assertGreater(verdicts.count("right"), len(verdicts) / 2)


class I386Test(X86_64Test):
    machine = MACHINES["i386"]
