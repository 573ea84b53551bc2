// s390x, IBM's z/Architecture.
//
// - The caller leaves 160 bytes in which the callee saves registers, and the CFA lies above them: at entry it
//   is r15 + 160. So the tables always need a rule for r15.
// - One `stmg` saves registers before the frame exists; one `lmg` restores them, r15 too. -mbackchain and
//   -mpacked-stack only move the slots.
// - Leaf functions park general registers, even r15, in float registers. DWARF interleaves those.
// - A register may be written as a plain number, and r0 in an address means none.
// - Conditions are suffixes, and any branch may be conditional, returns included.
#include "isa/s390x/s390x.h"

#include "isa/numbering.h"
#include "isa/word_decoder.h"

static const char *const register_names[] = {
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
    "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "f13", "f14", "f15"};

static const uint16_t dwarf_numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                         16, 20, 17, 21, 18, 22, 19, 23, 24, 28, 25, 29, 26, 30, 27, 31};

static const Convention elf_convention = {
    .name = "sysv",
    .stack_pointer = R15,
    .return_address = R14,
    .frame_pointers = REGISTER_BIT(R11),
    .preserved = S390X_PRESERVED,
    .scratch = S390X_SCRATCH,
    .entry_offset = 160,
    .call_alignment = 8,
};

static const Convention *const conventions[] = {&elf_convention, NULL};
static const char *const telltales[] = {".machinemode", NULL};

static bool configure(Target *target, Text architecture) {
  target->convention = &elf_convention;
  target->big_endian = true;
  target->syntax = (Syntax){.comments = COMMENTS_HASH, .word_directive_size = 2, .align_counts_bytes = true};
  return (text_is(architecture, "s390x") || text_is(architecture, "systemz")) && target->format == FORMAT_ELF;
}

// The first 16 vector registers hold the float registers.
static NameMeaning classify_name(Text name, Mode mode) {
  (void)mode;
  if (name.length < 3 || name.start[0] != '%') return (NameMeaning){0};
  if (text_is_folded(name, "%sp")) return (NameMeaning){.reg = {R15, .size = 8}};
  if (text_is_folded(name, "%lit")) return (NameMeaning){.reg = {R13, .size = 8}};
  char bank = (char)(name.start[1] | 0x20);
  int number = register_number(text_skip(name, 2), bank == 'v' ? 32 : 16);
  if (number < 0 || !strchr("rfvac", bank)) return (NameMeaning){0};
  if (bank == 'a' || bank == 'c' || number >= 16) number = NO_REGISTER;
  else if (bank != 'r') number += F0;
  return (NameMeaning){.reg = {(uint8_t)number, .size = 8}};
}

void s390x_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                    Description *description) {
  (void)target;
  char room[32];
  Text name = text_fold(mnemonic, room, sizeof room);
  S390xStatement statement = {parser, arguments, .description = description};
  parse_operands(parser, arguments, mode, &statement.operands);
  if (!s390x_read_followed(name, &statement) && !s390x_read_transfer(name, &statement))
    s390x_read_other(name, &statement);
}

// `bras` steps over a literal pool, and keeps its address.
static size_t pool_size(const InstructionList *list, const uint8_t *bytes, size_t available) {
  (void)bytes, (void)available;
  const Instruction *jump = &list->items[list->count - 1];
  bool is_forward = jump->operation->flow == FLOW_JUMP && (jump->operation->flags & OPERATION_RELATIVE) &&
                    jump->operand > jump->size;
  return is_forward && jump->operation->clobbers ? (size_t)(jump->operand - jump->size) : 0;
}

const Isa isa_s390x = {
    .name = "s390x",
    .word_size = 8,
    .register_count = 32,
    .code_alignment = 2,
    .register_names = register_names,
    .dwarf_numbers = dwarf_numbers,
    .conventions = conventions,
    .telltales = telltales,
    .configure = configure,
    .classify_name = classify_name,
    .describe = s390x_describe,
    .decode = s390x_decode,
    .free_cache = word_cache_free,
    .inline_table_size = pool_size,
    .refine = s390x_refine,
};
