// 32-bit ARM, in its two encodings: ARM and Thumb.
//
// - Nearly any instruction may be conditional. Text spells the condition as a suffix in both encodings; in
//   Thumb words it comes from an earlier IT instruction.
// - pc is an ordinary operand, so loads and arithmetic can jump and return.
// - Data lies among the code: literal pools, and tables straight after the jumps that use them.
// - Thumb instructions take two bytes or four, and in text only the assembler knows which.
// - s, d and q registers overlap. The analysis follows the d registers.
// - The frame pointer is r11 or r7, and each compiler points it at a different part of the frame.
#include "isa/arm/arm.h"
#include "isa/word_decoder.h"
#include "support/table.h"

#define VECTOR_REGISTERS REGISTER_RANGE(ARM_D0, ARM_D0 + 31)
#define PRESERVED (REGISTER_RANGE(4, 11) | REGISTER_RANGE(ARM_D0 + 8, ARM_D0 + 15))
#define SCRATCH (REGISTER_RANGE(0, ARM_REGISTER_COUNT - 1) & ~PRESERVED & ~REGISTER_BIT(ARM_SP))

static const Convention standard_convention = {
    .name = "aapcs",
    .stack_pointer = ARM_SP,
    .return_address = ARM_LR,
    .frame_pointers = REGISTER_BIT(ARM_R7) | REGISTER_BIT(ARM_FP),
    .preserved = PRESERVED,
    .scratch = SCRATCH,
    .call_alignment = 8,
};

static const Convention apple_convention = {
    .name = "ios",
    .stack_pointer = ARM_SP,
    .return_address = ARM_LR,
    .frame_pointers = REGISTER_BIT(ARM_R7),
    .preserved = PRESERVED & ~REGISTER_BIT(ARM_R9),
    .scratch = SCRATCH | REGISTER_BIT(ARM_R9),
    .call_alignment = 4,
};

// Takes `arm` or `thumb`, then perhaps `eb`, then perhaps a version such as `v7a`, `v8m.main` or `v7eb`.
static bool configure(Target *target, Text architecture) {
  bool thumb = text_starts_with(architecture, "thumb");
  if (!thumb && !text_starts_with(architecture, "arm")) return false;
  Text rest = text_skip(architecture, thumb ? strlen("thumb") : strlen("arm"));
  bool big_endian = text_starts_with(rest, "eb");
  if (big_endian) rest = text_skip(rest, strlen("eb"));
  bool has_version = rest.length > 1 && rest.start[0] == 'v' && is_digit(rest.start[1]);
  if ((rest.length && !has_version && !text_is(rest, "el")) || target->format == FORMAT_COFF) return false;

  // Microcontrollers have no ARM encoding.
  bool microcontroller = text_ends_with(rest, "m") || text_contains(rest, "m.");
  target->big_endian = big_endian || text_ends_with(rest, "b");
  target->convention = target->format == FORMAT_MACHO ? &apple_convention : &standard_convention;
  target->syntax = (Syntax){.comments = COMMENTS_AT,
                            .dollar_is_immediate = true,
                            .word_directive_size = 4,
                            .extra_name_characters = "#[]{}"};
  target->mode = thumb || microcontroller ? MODE_THUMB : 0;
  return true;
}

typedef struct {
  const char *name;
  NameMeaning meaning;
} Name;

#define CORE(number)                                                                                         \
  {                                                                                                          \
    .reg = {(number), 4, FAMILY_CORE }                                                                       \
  }

static const Name names[] = {
    {"sb", CORE(ARM_R9)},
    {"sl", CORE(10)},
    {"fp", CORE(ARM_FP)},
    {"ip", CORE(ARM_IP)},
    {"sp", CORE(ARM_SP)},
    {"lr", CORE(ARM_LR)},
    {"pc", CORE(ARM_PC)},
    {"wr", CORE(ARM_R7)},
    {"lsl", {.keyword = KEYWORD_LEFT_SHIFT}},
    {"asl", {.keyword = KEYWORD_LEFT_SHIFT}},
    {"lsr", {.keyword = KEYWORD_OTHER_SHIFT}},
    {"asr", {.keyword = KEYWORD_OTHER_SHIFT}},
    {"ror", {.keyword = KEYWORD_OTHER_SHIFT}},
    {"rrx", {.keyword = KEYWORD_OTHER_SHIFT}},
};

// Registers that are named by a letter and a number from `first` to `last`.
static const struct {
  char letter;
  uint8_t first, last;
  Register start;
} series[] = {
    {'r', 0, 15, {0, 4, FAMILY_CORE}},        {'d', 0, 31, {ARM_D0, 8, FAMILY_DOUBLE}},
    {'s', 0, 31, {ARM_D0, 4, FAMILY_SINGLE}}, {'q', 0, 15, {ARM_D0, 16, FAMILY_QUAD}},
    {'a', 1, 4, {0, 4, FAMILY_CORE}},         {'v', 1, 8, {4, 4, FAMILY_CORE}},
};

static Register numbered_register(Text name) {
  int number = name.start[1] - '0';
  if (name.length == 3) {
    if (!number || !is_digit(name.start[2])) return (Register){0};
    number = 10 * number + name.start[2] - '0';
  }
  for (size_t i = 0; i < COUNT_OF(series); i++) {
    if (series[i].letter != name.start[0] || number < series[i].first || number > series[i].last) continue;
    Register reg = series[i].start;
    reg.number = (uint8_t)(reg.number + number - series[i].first);
    return reg;
  }
  return (Register){0};
}

static NameMeaning classify_name(Text name, Mode mode) {
  (void)mode;
  static NameTable table = NAME_TABLE(names);
  char room[sizeof "r15"];
  if (text_starts_with(name, "%")) name = text_skip(name, 1);
  name = text_fold(name, room, sizeof room);
  if (name.length < 2) return (NameMeaning){0};
  if (is_digit(name.start[1])) return (NameMeaning){.reg = numbered_register(name)};
  const Name *known = name_table_find(&table, name);
  return known ? known->meaning : (NameMeaning){0};
}

static bool directive(Text name, Text arguments, Mode *mode) {
  bool code = text_is(name, ".code");
  if (text_is(name, ".arm") || (code && text_is(text_trim(arguments), "32"))) *mode = 0;
  else if (code || text_is(name, ".thumb") || text_is(name, ".force_thumb") || text_is(name, ".thumb_func"))
    *mode = MODE_THUMB;
  return false;
}

// A wide Thumb instruction is two halfwords, the upper one first.
static size_t pack_instruction(uint64_t *value, size_t width, Mode mode, bool big_endian) {
  if (!(mode & MODE_THUMB)) return 4;
  if (width == 2 || (!width && *value <= UINT16_MAX)) return 2;
  if (!big_endian) *value = (*value & UINT16_MAX) << 16 | *value >> 16;
  return 4;
}

static const char *const register_names[ARM_REGISTER_COUNT] = {
    "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10", "r11",
    "r12", "sp",  "lr",  "pc",  "d0",  "d1",  "d2",  "d3",  "d4",  "d5",  "d6",  "d7",
    "d8",  "d9",  "d10", "d11", "d12", "d13", "d14", "d15", "d16", "d17", "d18", "d19",
    "d20", "d21", "d22", "d23", "d24", "d25", "d26", "d27", "d28", "d29", "d30", "d31",
};

static const uint16_t dwarf_numbers[ARM_REGISTER_COUNT] = {
    0,   1,   2,   3,   4,   5,   6,   7,   8,   9,   10,  11,  12,  13,  14,  15,
    256, 257, 258, 259, 260, 261, 262, 263, 264, 265, 266, 267, 268, 269, 270, 271,
    272, 273, 274, 275, 276, 277, 278, 279, 280, 281, 282, 283, 284, 285, 286, 287,
};

static const Convention *const conventions[] = {&standard_convention, &apple_convention, NULL};

static const char *const telltales[] = {".syntax", ".thumb",          ".thumb_func", ".arm",
                                        ".fpu",    ".eabi_attribute", ".fnstart",    NULL};

const Isa isa_arm = {
    .name = "arm",
    .word_size = 4,
    .register_count = ARM_REGISTER_COUNT,
    .code_alignment = 2,
    .wide_registers = VECTOR_REGISTERS,
    .wide_size = 8,
    .register_names = register_names,
    .dwarf_numbers = dwarf_numbers,
    .conventions = conventions,
    .telltales = telltales,
    .types_change_references = true,
    .configure = configure,
    .classify_name = classify_name,
    .describe = arm_describe,
    .directive = directive,
    .pack_instruction = pack_instruction,
    .decode = arm_decode,
    .free_cache = word_cache_free,
    .inline_table_size = arm_inline_table_size,
    .refine = arm_refine,
};
