// AArch64.
//
// - Every instruction is four bytes, little-endian even where data is not. Register 31 is sp or zero by
//   context, which the spelling settles.
// - Calls leave the return address in x30. Pointer authentication signs it in place.
// - Only the low halves of v8 to v15 are preserved, however wide the store that saves them.
// - Frames past 4 KiB are built in two steps, through a scratch register, or by a probing loop that ends when
//   sp equals a register. SVE frames add a multiple of the vector length, which only the hardware knows.
// - Apple's syntax starts comments with `;` and may put the lanes on the mnemonic.
#include "isa/aarch64/statement.h"
#include "isa/word_decoder.h"

static const Convention standard_convention = {
    .name = "aapcs64",
    .stack_pointer = AARCH64_SP,
    .return_address = AARCH64_LR,
    .frame_pointers = REGISTER_BIT(AARCH64_FP),
    .preserved = AARCH64_PRESERVED,
    .scratch = AARCH64_SCRATCH,
    .call_alignment = 16,
};

static const Convention *const conventions[] = {&standard_convention, NULL};

static const char *const register_names[AARCH64_REGISTER_COUNT] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10", "x11", "x12",
    "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25",
    "x26", "x27", "x28", "x29", "x30", "sp",  "d0",  "d1",  "d2",  "d3",  "d4",  "d5",  "d6",
    "d7",  "d8",  "d9",  "d10", "d11", "d12", "d13", "d14", "d15", "d16", "d17", "d18", "d19",
    "d20", "d21", "d22", "d23", "d24", "d25", "d26", "d27", "d28", "d29", "d30", "d31"};

static const uint16_t dwarf_numbers[AARCH64_REGISTER_COUNT] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75,
    76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95};

enum { DWARF_VECTOR_GRANULES = 46 };

static const char *const telltales[] = {".xword", ".variant_pcs", ".tlsdesccall", ".loh", NULL};

static bool configure(Target *target, Text architecture) {
  target->big_endian = text_is(architecture, "aarch64_be");
  if (!target->big_endian && !text_is(architecture, "aarch64") && !text_is(architecture, "arm64") &&
      !text_is(architecture, "arm64e"))
    return false;
  target->convention = &standard_convention;
  target->syntax = (Syntax){
      .comments = target->format == FORMAT_MACHO ? COMMENTS_SEMICOLON : COMMENTS_SLASHES,
      .word_directive_size = 4,
  };
  return true;
}

const Isa isa_aarch64 = {
    .name = "aarch64",
    .word_size = 8,
    .register_count = AARCH64_REGISTER_COUNT,
    .code_alignment = AARCH64_INSTRUCTION_SIZE,
    .register_names = register_names,
    .dwarf_numbers = dwarf_numbers,
    .dwarf_scale_register = DWARF_VECTOR_GRANULES,
    .conventions = conventions,
    .telltales = telltales,
    .configure = configure,
    .classify_name = aarch64_classify_name,
    .describe = aarch64_describe,
    .decode = aarch64_decode,
    .free_cache = word_cache_free,
    .refine = aarch64_refine,
};
