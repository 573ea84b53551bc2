"""The CMake package, the samples' rules, and what an installation holds."""
import re
import shutil
import time

from harness import CFINJECT, ROOT, missing, requires, run
from installed import BARE, InstalledTestCase

TRACE = "trace < square < cube < formula < twice < main\n" * 2 + "55\n"
LARGER_FRAME = """
.macro function name, saved; .text; .globl \\name; \\name: push %\\saved; sub $4096, %rsp; .endm
.macro return saved; add $4096, %rsp; pop %\\saved; ret; .endm
""".replace("; ", "\n")


class ImageWriterSample(InstalledTestCase):
    def setUp(self):
        super().setUp()
        self.sample = shutil.copytree(ROOT / "samples/image-writer", self.folder / "the sample")

    def assert_builds(self, command, host):
        """It must unwind, rest when nothing has changed, and follow a change in an included file."""
        self.call(*command)
        self.assertEqual(run(host).stdout, TRACE)
        built = host.stat().st_mtime_ns
        self.call(*command)
        self.assertEqual(host.stat().st_mtime_ns, built)
        time.sleep(0.02)
        (self.sample / "macros.inc").write_text(LARGER_FRAME)
        self.call(*command)
        self.assertIn(4112, self.frame_sizes(host))
        self.assertEqual(run(host).stdout, TRACE)

    def test_without_cfinject_the_trace_is_lost(self):
        self.call("make", "-C", self.sample, "CFINJECT=")
        self.assertEqual(run(self.sample / "host").stdout, "trace < ?\n" * 2 + "55\n")

    def test_make(self):
        self.assert_builds(["make", "-C", self.sample], self.sample / "host")

    def test_meson(self):
        self.call("meson", "setup", "out", self.sample)
        self.assert_builds(["ninja", "-C", "out"], self.folder / "out/host")

    def test_cmake_with_ninja(self):
        self.call("cmake", "-S", self.sample, "-B", "out", "-G", "Ninja")
        self.assert_builds(["cmake", "--build", "out"], self.folder / "out/host")

    def test_cmake_with_make(self):
        self.call("cmake", "-S", self.sample, "-B", "out", "-G", "Unix Makefiles")
        self.assert_builds(["cmake", "--build", "out"], self.folder / "out/host")


class CMakeFunction(InstalledTestCase):
    def build(self, lines, *options, generator="Ninja"):
        self.put("project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(user C ASM)\n" + lines)
        self.call("cmake", "-S", "project", "-B", "out", "-G", generator, *options)
        self.call("cmake", "--build", "out")

    def test_cross_compiling_with_ninja(self):
        self.assert_cross_compiles_with_cpp("Ninja")

    def test_cross_compiling_with_make(self):
        self.assert_cross_compiles_with_cpp("Unix Makefiles")

    def assert_cross_compiles_with_cpp(self, generator):
        requires("aarch64-linux-gnu-gcc")
        self.put("project/headers/frame.h", "#define FRAME (16 + EXTRA)\n")
        self.put("project/f.S", '#include "frame.h"\nf: sub sp, sp, FRAME\nadd sp, sp, FRAME\nret\n')
        self.put("project/other/f.s", "g: sub sp, sp, 80\nadd sp, sp, 80\nret\nskipped: sub sp, sp, 96\nbrk 0\n")
        self.build("""
            find_package(cfinject 0.1 REQUIRED)
            add_library(code STATIC)
            cfinject_add_sources(code f.S other/f.s OPTIONS --skip skip*)
            target_include_directories(code PRIVATE headers)
            target_compile_definitions(code PRIVATE $<$<COMPILE_LANGUAGE:ASM>:EXTRA=32>)
            target_compile_options(code PRIVATE "SHELL:-D UNUSED")
            """, "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc", generator=generator)
        self.assertEqual(self.frame_sizes("out/libcode.a"), [48, 0, 80, 0])
        time.sleep(0.02)
        self.put("project/headers/frame.h", "#define FRAME (32 + EXTRA)\n")
        self.call("cmake", "--build", "out")
        self.assertEqual(self.frame_sizes("out/libcode.a"), [64, 0, 80, 0])

    def test_the_triple_follows_the_compilers_flags(self):
        requires("clang-19")
        self.put("project/f.S", BARE.replace("%rbx", "%ebx"))
        clang = ["-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_ASM_COMPILER_TARGET=i686-linux-gnu",
                 "-DCMAKE_ASM_FLAGS=-Werror"]
        for options in (["-DCMAKE_ASM_FLAGS=-m32"], clang):
            self.build("find_package(cfinject REQUIRED)\nadd_library(code STATIC)\ncfinject_add_sources(code f.S)",
                       *options)
            self.assertEqual(self.frame_sizes("out/libcode.a"), [8, 4])
            shutil.rmtree(self.folder / "out")

    def test_fetch_content(self):
        shutil.rmtree(self.prefix)
        sources = [path.name for path in ROOT.iterdir() if path.name[0] != "." and not path.name.startswith("build")
                   and not (path / "CMakeCache.txt").exists()]
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@invalid", "-C", "origin"]
        self.call("git", "init", "--initial-branch=main", "origin")
        self.call(*git, f"--work-tree={ROOT}", "add", *sources)
        self.call(*git, "commit", "--message=Sources")
        self.put("project/f.s", BARE)
        self.build(f"""
            include(FetchContent)
            FetchContent_Declare(cfinject GIT_REPOSITORY file://{self.folder}/origin GIT_TAG main)
            FetchContent_MakeAvailable(cfinject)
            add_library(code STATIC)
            cfinject_add_sources(code f.s)
            """)
        self.assertEqual(self.frame_sizes("out/libcode.a"), [16, 8])


class Installation(InstalledTestCase):
    def options(self):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", self.call("cfinject", "--help").stdout))

    def complete(self, line):
        library = "/usr/share/bash-completion/bash_completion"
        if self.call("test", "-e", library, check=False).returncode:
            missing("bash-completion")
        script = """source "$1"; source "$2"; COMP_LINE=$3; COMP_POINT=${#3}; read -ra COMP_WORDS <<<"${3/=/ = }"
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cfinject cfinject; echo "${COMPREPLY[@]}" """
        ours = self.prefix / "share/bash-completion/completions/cfinject"
        return set(self.call("bash", "-c", script, "bash", library, ours, line).stdout.split())

    def test_debian_package(self):
        requires("dpkg-shlibdeps", "file")
        self.call("cpack", "--config", CFINJECT.parent / "CPackConfig.cmake", "-B", self.folder / "package")
        [package] = (self.folder / "package").glob("cfinject_*.deb")
        self.assertIn("libzydis", self.call("dpkg-deb", "--field", package, "Depends").stdout)
        self.call("dpkg-deb", "--extract", package, "root")
        shutil.rmtree(self.prefix)
        directory = self.call(self.folder / "root/usr/bin/cfinject", "--print-as-dir").stdout.strip()
        self.call("gcc", f"-B{directory}", "-c", self.put("f.s", BARE))
        self.assertEqual(self.frame_sizes("f.o"), [16, 8])
        self.assertTrue(list((self.folder / "root/usr/share/man/man1").glob("cfinject.1*")))

    def test_the_manual_has_just_the_options_of_help(self):
        page = self.prefix / "share/man/man1/cfinject.1"
        self.assertEqual(self.call("groff", "-man", "-ww", "-z", page).stderr, "")
        described = re.findall(r"^\.TP\n\.B[IR]? (--[a-z-]+)", page.read_text().replace("\\-", "-"), re.M)
        self.assertEqual(set(described), self.options())

    def test_completion(self):
        self.assertEqual(self.complete("cfinject --"), self.options())
        self.assertEqual(self.complete("cfinject --existing r"), {"replace"})
        self.assertEqual(self.complete("cfinject --check=f"), {"frame-pointers"})
        for option in ("--target", "--abi", "--frame-layout"):
            choices = self.complete(f"cfinject {option}=")
            self.assertTrue(choices)
            for choice in choices:
                self.assertNotRegex(self.call("cfinject", option, choice, check=False).stderr, "not (known|supported)")
