// MIPS with the o32 ABI, in either byte order.
//
// - The instruction after a branch, in its delay slot, runs before the branch takes effect. Under `.set
//   noreorder` and in data words we see the pair, and delay_slots.c rewrites it. Under `.set reorder` the
//   assembler fills the slot, so a branch is an ordinary one. A label added there would change the code.
// - Many mnemonics are macros for several instructions, so none has a known size. A macro changes the frame
// in
//   its last instruction only.
// - The unwind tables take a double for two registers of 32 bits, and so do we.
// - Position-independent code calls through $25.
#include "isa/mips/mips.h"

#include "isa/numbering.h"
#include "isa/word_decoder.h"
#include "support/table.h"

static const char *const register_names[] = {
    "$zero", "$at",  "$v0",  "$v1",  "$a0",  "$a1",  "$a2",  "$a3",  "$t0",  "$t1",  "$t2",  "$t3",  "$t4",
    "$t5",   "$t6",  "$t7",  "$s0",  "$s1",  "$s2",  "$s3",  "$s4",  "$s5",  "$s6",  "$s7",  "$t8",  "$t9",
    "$k0",   "$k1",  "$gp",  "$sp",  "$fp",  "$ra",  "$f0",  "$f1",  "$f2",  "$f3",  "$f4",  "$f5",  "$f6",
    "$f7",   "$f8",  "$f9",  "$f10", "$f11", "$f12", "$f13", "$f14", "$f15", "$f16", "$f17", "$f18", "$f19",
    "$f20",  "$f21", "$f22", "$f23", "$f24", "$f25", "$f26", "$f27", "$f28", "$f29", "$f30", "$f31"};

static NameTable register_table = NAME_TABLE(register_names);

// Other names: a prefix, then a number from `low` that counts `count` registers from `first`.
static const struct {
  const char *prefix;
  uint8_t low, count, first;
} register_series[] = {
    {"$", 0, 32, ZERO},         {"$s", 8, 1, FP},  {"$ta", 0, 4, 12},
    {"$kt", 0, 2, 26},          {"$w", 0, 32, F0}, {"$fcc", 0, 8, NO_REGISTER},
    {"$ac", 0, 4, NO_REGISTER},
};

static const Convention o32_convention = {
    .name = "sysv",
    .stack_pointer = SP,
    .return_address = RA,
    .frame_pointers = REGISTER_BIT(FP),
    .preserved = MIPS_PRESERVED,
    .scratch = MIPS_SCRATCH,
    .call_alignment = 8,
};

static const Convention *const conventions[] = {&o32_convention, NULL};
static const char *const instruction_directives[] = {".cpload", ".cprestore", ".cpadd", NULL};
static const char *const telltales[] = {".abicalls", ".fmask", ".nan", NULL};

static const char *const architectures[] = {"mips",        "mipseb",      "mipsisa32",
                                            "mipsisa32r2", "mipsisa32r6", "mipsr6"};

static bool configure(Target *target, Text architecture) {
  target->big_endian = !text_ends_with(architecture, "el");
  if (!target->big_endian) architecture.length -= 2;
  target->convention = &o32_convention;
  target->syntax = (Syntax){.comments = COMMENTS_HASH, .word_directive_size = 4, .private_prefix = "$"};
  target->mode = text_ends_with(architecture, "r6") ? MODE_RELEASE_6 : 0;
  for (size_t i = 0; i < COUNT_OF(architectures); i++)
    if (text_is(architecture, architectures[i])) return target->format == FORMAT_ELF;
  return false;
}

static NameMeaning named_register(int number) { return (NameMeaning){.reg = {(uint8_t)number, .size = 4}}; }

static NameMeaning classify_name(Text name, Mode mode) {
  (void)mode;
  if (!text_starts_with(name, "$")) return (NameMeaning){0};
  for (size_t i = 0; i < COUNT_OF(register_series); i++) {
    if (!text_starts_with(name, register_series[i].prefix)) continue;
    int low = register_series[i].low, first = register_series[i].first;
    int number =
        register_number(text_skip(name, strlen(register_series[i].prefix)), low + register_series[i].count);
    if (number >= low) return named_register(first == NO_REGISTER ? first : first + number - low);
  }
  if (text_is(name, "$AT")) return named_register(AT);
  if (text_is(name, "$pc")) return named_register(NO_REGISTER);
  const char *const *row = name_table_find(&register_table, name);
  return row ? named_register((int)(row - register_names)) : (NameMeaning){0};
}

static const struct {
  const char *name;
  Mode set, clear;
} options[] = {
    {"noreorder", MODE_NOREORDER, 0},     {"reorder", 0, MODE_NOREORDER},
    {"mips16", MODE_MIPS16, 0},           {"nomips16", 0, MODE_MIPS16},
    {"micromips", MODE_MICROMIPS, 0},     {"nomicromips", 0, MODE_MICROMIPS},
    {"fp=64", MODE_WIDE_FLOATS, 0},       {"fp=32", 0, MODE_WIDE_FLOATS},
    {"fp=xx", 0, MODE_WIDE_FLOATS},       {"mips32r6", MODE_RELEASE_6, 0},
    {"arch=mips32r6", MODE_RELEASE_6, 0},
};

// `.set` with a comma is an assignment.
static bool directive(Text name, Text arguments, Mode *mode) {
  if (text_is(name, ".insn")) return true; // here it only marks a label as code
  if ((!text_is(name, ".set") && !text_is(name, ".module")) || text_contains(arguments, ",")) return false;
  Text option = text_trim(arguments);
  unsigned stack = *mode & MODE_STACK;
  if (text_is(option, "push")) stack = stack << MODE_PUSHED_BITS | (stack & ((1U << MODE_PUSHED_BITS) - 1));
  if (text_is(option, "pop")) stack >>= MODE_PUSHED_BITS;
  *mode = (Mode)((*mode & ~MODE_STACK) | (stack & MODE_STACK));
  for (size_t i = 0; i < COUNT_OF(options); i++)
    if (text_is(option, options[i].name)) *mode = (Mode)((*mode | options[i].set) & ~options[i].clear);
  return true;
}

const Isa isa_mips = {
    .name = "mips",
    .word_size = 4,
    .register_count = 64,
    .code_alignment = 4,
    .register_names = register_names,
    .dwarf_numbers = dwarf_numbers_in_order,
    .conventions = conventions,
    .telltales = telltales,
    .instruction_directives = instruction_directives,
    .configure = configure,
    .classify_name = classify_name,
    .describe = mips_describe,
    .directive = directive,
    .decode = mips_decode,
    .free_cache = word_cache_free,
    .refine = mips_refine,
};
