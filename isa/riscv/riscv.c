// RISC-V, 64 and 32 bits.
//
// - The assembler compresses instructions and the linker relaxes them, so a mnemonic has no known size.
//   Directives between instructions survive both.
// - s0, where it is the frame pointer, equals the CFA.
// - A float register is saved in 8 bytes or, under the single-precision ABIs, in 4; either counts.
// - Large frames are built through a scratch register.
// - Under -msave-restore the prologue is `call t0, __riscv_save_N` and the epilogue `tail __riscv_restore_N`.
// - Capstone 4 does not know this ISA. Text (mnemonics.c) and bits (decode.c) both become Fields, and
//   actions.c says what those do.
#include "isa/riscv/riscv.h"

#include "isa/neighbours.h"
#include "isa/numbering.h"
#include "isa/word_decoder.h"
#include "support/table.h"

enum { DWARF_VLENB = 0x1000 + CSR_VLENB };

static const char *const register_names[] = {
    "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",  "a2",
    "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",  "s9",
    "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5", "ft6",
    "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2", "fs3",
    "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

static NameTable register_table = NAME_TABLE(register_names);

static const Convention standard_convention = {
    .name = "sysv",
    .stack_pointer = SP,
    .return_address = RA,
    .frame_pointers = REGISTER_BIT(S0),
    .preserved = RISCV_PRESERVED,
    .scratch = RISCV_SCRATCH,
    .call_alignment = 16,
};

static const Convention *const conventions[] = {&standard_convention, NULL};
static const char *const telltales[] = {".variant_cc", NULL};

static bool configure(Target *target, Text architecture) {
  if (!text_starts_with(architecture, target->isa->name) || text_ends_with(architecture, "be")) return false;
  target->convention = &standard_convention;
  target->syntax = (Syntax){.comments = COMMENTS_HASH, .word_directive_size = 4};
  return target->format == FORMAT_ELF;
}

static NameMeaning named_register(uint8_t number) { return (NameMeaning){.reg = {number, .size = 8}}; }

static NameMeaning classify_name(Text name, Mode mode) {
  (void)mode;
  if (name.length < 2 || name.length > 4) return (NameMeaning){0};
  int number = register_number(text_skip(name, 1), 32);
  if (number >= 0 && name.start[0] == 'x') return named_register((uint8_t)number);
  if (number >= 0 && name.start[0] == 'f') return named_register((uint8_t)(F0 + number));
  if (number >= 0 && name.start[0] == 'v') return named_register(NO_REGISTER);
  if (text_is(name, "fp")) return named_register(S0);
  const char *const *row = name_table_find(&register_table, name);
  return row ? named_register((uint8_t)(row - register_names)) : (NameMeaning){0};
}

// Notes the extensions that change what an instruction means, and leaves the directive to the parser.
static bool directive(Text name, Text arguments, Mode *mode) {
  if (!text_is(name, ".attribute") && !text_is(name, ".option")) return false;
  if (text_contains(arguments, "rv32e")) *mode |= MODE_EMBEDDED;
  if (text_contains(arguments, "zcmp")) *mode |= MODE_PUSH_POP;
  if (text_contains(arguments, "-zcmp")) *mode &= (Mode)~MODE_PUSH_POP;
  return false;
}

// An epilogue that has restored ra may pop the same value again from a shadow call stack, through gp.
static void refine(InstructionList *list) {
  static const Operation nothing = {.via = NO_REGISTER};
  int32_t step = -list->target->isa->word_size;
  for (size_t i = 1; i < list->count; i++)
    if (instruction_does_only(&list->items[i], EFFECT_SET, GP, GP, step) &&
        instruction_does_only(&list->items[i - 1], EFFECT_LOAD, RA, GP, step))
      list->items[i - 1].operation = &nothing;
  riscv_refine_millicode(list);
}

#define RISCV_ISA(isa_name, bytes)                                                                           \
  {                                                                                                          \
    .name = (isa_name), .word_size = (bytes), .register_count = 64, .code_alignment = 2,                     \
    .wide_registers = REGISTER_RANGE(F0, F0 + 31), .wide_size = 4, .register_names = register_names,         \
    .dwarf_numbers = dwarf_numbers_in_order, .dwarf_scale_register = DWARF_VLENB,                            \
    .conventions = conventions, .telltales = telltales, .configure = configure,                              \
    .classify_name = classify_name, .describe = riscv_describe, .directive = directive,                      \
    .decode = riscv_decode, .free_cache = word_cache_free, .refine = refine,                                 \
  }

const Isa isa_riscv64 = RISCV_ISA("riscv64", 8);
const Isa isa_riscv32 = RISCV_ISA("riscv32", 4);
