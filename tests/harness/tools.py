"""Finds and runs the programs that the tests depend on."""
import os
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
CFINJECT = Path(os.environ.get("CFINJECT", ROOT / "build" / "cfinject")).absolute()


def missing(what):
    """Ends a test that cannot run here: a skip, except in CI, where everything must be installed."""
    if os.environ.get("CI") == "true":
        raise AssertionError(f"{what} is missing")
    raise unittest.SkipTest(f"{what} is missing")


def requires(*tools):
    """Call it from a test or its set-up, with the names or paths of programs."""
    for tool in tools:
        if not shutil.which(tool):
            missing(tool)


def run(*command, check=True, timeout=300, **options):
    """Runs a program with its output captured as text. With `check`, a failure fails the test."""
    command = [str(word) for word in command]
    requires(command[0])
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="surrogateescape", timeout=timeout, **options)
    if check and result.returncode != 0:
        raise AssertionError(f"{shlex.join(command)} ended with {result.returncode}:\n{result.stderr[-4000:]}")
    return result


def cfinject(*arguments, **options):
    """Runs the filter and returns the completed process, whatever its status. Text goes in by `input=`."""
    if not CFINJECT.exists():
        raise AssertionError(f"{CFINJECT} is not built; the variable CFINJECT may name another")
    return run(CFINJECT, *arguments, check=False, **options)
