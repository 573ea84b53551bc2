// Reads AT&T and Intel text.
#include "isa/x86/semantics.h"
#include "parser/symbol.h"

enum { FAMILY_PLAIN, FAMILY_HIGH_BYTE, FAMILY_INSTRUCTION_POINTER };
// The other keywords are the sizes that they name.
enum { KEYWORD_OFFSET = 100, KEYWORD_FILLER };

typedef struct {
  const char *name;
  NameMeaning meaning;
} Name;

#define NAMED(name, number, size)                                                                            \
  {                                                                                                          \
    name, { {number, size, FAMILY_PLAIN}, 0 }                                                                \
  }
#define LETTERED(letter, number)                                                                             \
  NAMED("r" letter "x", number, 8), NAMED("e" letter "x", number, 4), NAMED(letter "x", number, 2),          \
      NAMED(letter "l", number, 1), {                                                                        \
    letter "h", { {number, 1, FAMILY_HIGH_BYTE}, 0 }                                                         \
  }
#define POINTER(stem, number)                                                                                \
  NAMED("r" stem, number, 8), NAMED("e" stem, number, 4), NAMED(stem, number, 2), NAMED(stem "l", number, 1)
#define KEYWORD(name, value)                                                                                 \
  {                                                                                                          \
    name, { {0}, value }                                                                                     \
  }

static const Name names[] = {
    LETTERED("a", X86_RAX),
    LETTERED("c", X86_RCX),
    LETTERED("d", X86_RDX),
    LETTERED("b", X86_RBX),
    POINTER("sp", X86_RSP),
    POINTER("bp", X86_RBP),
    POINTER("si", X86_RSI),
    POINTER("di", X86_RDI),
    {"rip", {{NO_REGISTER, 8, FAMILY_INSTRUCTION_POINTER}, 0}},
    {"eip", {{NO_REGISTER, 4, FAMILY_INSTRUCTION_POINTER}, 0}},
    NAMED("cs", NO_REGISTER, 2),
    NAMED("ds", NO_REGISTER, 2),
    NAMED("es", NO_REGISTER, 2),
    NAMED("fs", NO_REGISTER, 2),
    NAMED("gs", NO_REGISTER, 2),
    NAMED("ss", NO_REGISTER, 2),
    NAMED("st", NO_REGISTER, 10),
    NAMED("riz", NO_REGISTER, 8),
    NAMED("eiz", NO_REGISTER, 4),
    KEYWORD("byte", 1),
    KEYWORD("word", 2),
    KEYWORD("dword", 4),
    KEYWORD("fword", 6),
    KEYWORD("qword", 8),
    KEYWORD("mmword", 8),
    KEYWORD("tbyte", 10),
    KEYWORD("oword", 16),
    KEYWORD("xmmword", 16),
    KEYWORD("ymmword", 32),
    KEYWORD("zmmword", 64),
    KEYWORD("offset", KEYWORD_OFFSET),
    KEYWORD("ptr", KEYWORD_FILLER),
    KEYWORD("short", KEYWORD_FILLER),
    KEYWORD("near", KEYWORD_FILLER),
    KEYWORD("bcst", KEYWORD_FILLER),
};

static NameTable name_table = NAME_TABLE(names);

// Registers named by a stem and a number. Those from `followed` up are not followed.
typedef struct {
  const char *stem;
  uint8_t first, followed, count, size;
} Bank;

static const Bank banks[] = {
    {"r", 0, 16, 32, 8},           {"xmm", X86_XMM0, 16, 32, 16}, {"ymm", X86_XMM0, 16, 32, 32},
    {"zmm", X86_XMM0, 16, 32, 64}, {"mm", X86_MM0, 8, 8, 8},      {"k", 0, 0, 8, 8},
    {"tmm", 0, 0, 8, 64},          {"cr", 0, 0, 16, 8},           {"dr", 0, 0, 16, 8},
    {"bnd", 0, 0, 4, 16},
};

static uint8_t size_of_suffix(char suffix, const char *letters) {
  const char *found = suffix ? strchr(letters, suffix) : NULL;
  return (uint8_t)(found ? 1 << (found - letters) : 0);
}

static Register numbered_register(Text name) {
  size_t stem = strcspn(name.start, "0123456789");
  const char *end = name.start + stem;
  unsigned number = 0;
  for (; is_digit(*end) && number < 100; end++) number = 10 * number + (unsigned)(*end - '0');
  for (const Bank *bank = banks; stem < name.length && bank < banks + COUNT_OF(banks); bank++) {
    if (!text_is((Text){name.start, stem}, bank->stem) || number >= bank->count) continue;
    bool is_general = bank == banks;
    uint8_t size = !*end ? bank->size : is_general && !end[1] ? size_of_suffix(*end, "bwd") : 0;
    if (is_general && number < 8) break;
    return (Register){(uint8_t)(number < bank->followed ? bank->first + number : NO_REGISTER), size,
                      FAMILY_PLAIN};
  }
  return (Register){0};
}

NameMeaning x86_classify_name(Text name, Mode mode) {
  bool has_prefix = name.length && name.start[0] == '%';
  if (!has_prefix && !(mode & (X86_MODE_INTEL | X86_MODE_BARE_REGISTERS))) return (NameMeaning){0};
  char room[10];
  name = text_fold(text_skip(name, has_prefix), room, sizeof room);
  const Name *found = name_table_find(&name_table, name);
  NameMeaning meaning = found ? found->meaning : (NameMeaning){numbered_register(name), 0};
  if (meaning.keyword) return mode & X86_MODE_INTEL ? meaning : (NameMeaning){0};
  // In 32-bit Intel text, `rax` is an ordinary symbol.
  bool is_wide = meaning.reg.size == 8 && meaning.reg.number <= X86_R15;
  return has_prefix || (mode & X86_MODE_BARE_REGISTERS && (!is_wide || mode & X86_MODE_WIDE))
             ? meaning
             : (NameMeaning){0};
}

static bool transfers_control(const X86Mnemonic *mnemonic) {
  return mnemonic && mnemonic->kind >= X86_CALL && mnemonic->kind <= X86_BRANCH_NOT_EQUAL;
}

static bool is_immediate(const Operand *operand, const X86Mnemonic *mnemonic, Mode mode) {
  if (operand->flags & OPERAND_IMMEDIATE || operand->keyword == KEYWORD_OFFSET) return true;
  bool is_sized = operand->keyword && operand->keyword < KEYWORD_OFFSET;
  if (operand->flags & (OPERAND_MEMORY | OPERAND_STARRED | OPERAND_SEGMENT)) return false;
  return transfers_control(mnemonic) ? !is_sized : mode & X86_MODE_INTEL && operand_is_absolute(operand);
}

static X86Operand convert(const Operand *operand, const X86Mnemonic *mnemonic, Mode mode) {
  if (operand_is_register(operand))
    return (X86Operand){X86_REGISTER, operand->base.number, operand->base.size,
                        .is_high_byte = operand->base.family == FAMILY_HIGH_BYTE};
  bool is_known = operand_is_absolute(operand);
  // `$0xfffffff0` is negative in 32-bit code.
  int64_t value = mode & X86_MODE_WIDE ? operand->constant : (int32_t)operand->constant;
  if (is_immediate(operand, mnemonic, mode))
    return (X86Operand){X86_IMMEDIATE, NO_REGISTER, 0, is_known, .value = value};
  return (X86Operand){X86_MEMORY,
                      operand->base.size ? operand->base.number : NO_REGISTER,
                      operand->keyword < KEYWORD_OFFSET ? operand->keyword : 0,
                      is_known && !operand->index.size && !(operand->flags & OPERAND_SEGMENT),
                      .is_rip_relative = operand->base.family == FAMILY_INSTRUCTION_POINTER,
                      .value = value};
}

static void find_mnemonic(Text word, X86Instruction *instruction) {
  static const X86Mnemonic rex = {"rex", X86_PREFIX, 0, 0};
  char room[24];
  Text name = text_fold(word, room, sizeof room);
  // `.s`, `.d8` and `.d32` only pick an encoding.
  bool is_rex = text_starts_with(name, "rex");
  instruction->has_rex_w |= is_rex && (text_contains(name, "64") || text_contains(name, "w"));
  name.length = strcspn(room, ".");
  instruction->mnemonic = is_rex ? &rex : x86_find_mnemonic(name);
  if (instruction->mnemonic || name.length < 2) return;
  uint8_t size = size_of_suffix(name.start[name.length - 1], "bwlq");
  if (size) instruction->mnemonic = x86_find_mnemonic((Text){name.start, name.length - 1});
  instruction->size = size;
}

// Passes over `lock`, `rep` and `{vex}`, and returns the operands.
static Text take_mnemonic(Text word, Text rest, X86Instruction *instruction) {
  for (;;) {
    const char *close =
        word.length || !text_starts_with(rest, "{") ? NULL : memchr(rest.start, '}', rest.length);
    if (close) rest = text_between(close + 1, text_end(rest));
    else find_mnemonic(word, instruction);
    bool is_prefix = instruction->mnemonic && instruction->mnemonic->kind == X86_PREFIX;
    if (!close && !(is_prefix && rest.length && (is_name_character(rest.start[0]) || rest.start[0] == '{')))
      break;
    word = text_take_word(&rest);
  }
  if (text_starts_with(rest, ",p") && rest.length > 3) rest = text_trim(text_skip(rest, 3)); // a branch hint
  return rest;
}

// Other ISAs' operands look like bare symbols here, and the two widths do not share their pushes.
static unsigned origin_of(const Operands *operands, const X86Instruction *instruction, Mode mode) {
  size_t bare = 0;
  for (size_t i = 0; i < operands->count; i++) {
    const Operand *operand = &operands->items[i];
    if (!(mode & X86_MODE_WIDE) && operand->base.size == 8 && operand->base.number <= X86_R15) return FOREIGN;
    if (operand->flags & OPERAND_MALFORMED) return ODD;
    bare += operand->symbol && !operand->base.size && !operand->index.size &&
            !(operand->flags & OPERAND_IMMEDIATE);
  }
  bool uses_stack = instruction->mnemonic &&
                    (instruction->mnemonic->kind == X86_PUSH || instruction->mnemonic->kind == X86_POP);
  const X86Operand *first = &instruction->operands[0];
  if (uses_stack && instruction->count && first->kind == X86_REGISTER && first->size == 4 &&
      mode & X86_MODE_WIDE)
    return FOREIGN;
  return bare > 1 || (bare && !instruction->mnemonic && !operands->items[operands->count - 1].base.size &&
                      operands->count > 1)
             ? ODD
             : NATIVE;
}

static void name_target(const Operand *operand, const X86Instruction *instruction, Description *description) {
  enum { NEAR_CALL_SIZE = 5, SHORT_JUMP_SIZE = 2 };
  bool is_direct = instruction->operands[0].kind == X86_IMMEDIATE;
  bool is_call = description->operation.flow == FLOW_CALL;
  bool through_table = is_call && operand->flags & OPERAND_RELOCATED && !operand->index.size;
  if (!operand->symbol || operand->subtracted || operand->flags & OPERAND_OPAQUE ||
      !(is_direct || through_table))
    return;
  description->symbol = operand->symbol;
  description->operand = (int32_t)operand->constant;
  if (is_direct && is_call) description->size = NEAR_CALL_SIZE;
  else if (text_is(operand->symbol->name, ".") && operand->constant == (int8_t)operand->constant)
    description->size = SHORT_JUMP_SIZE;
  x86_apply_helper(operand->symbol->name, instruction->word_size, description);
}

void x86_describe_text(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                       Description *description) {
  if (mode & X86_MODE_OTHER_WIDTH) {
    description->operation.flags |= OPERATION_UNKNOWABLE;
    return;
  }
  X86Instruction instruction = {.word_size = target->isa->word_size};
  Operands operands;
  parse_operands(parser, take_mnemonic(mnemonic, arguments, &instruction), mode, &operands);
  // `enter` is the one instruction whose operands AT&T does not reverse.
  bool reversed =
      !(mode & X86_MODE_INTEL) && !(instruction.mnemonic && instruction.mnemonic->kind == X86_ENTER);
  instruction.count = operands.count < X86_MAX_OPERANDS ? operands.count : X86_MAX_OPERANDS;
  for (size_t i = 0; i < instruction.count; i++)
    instruction.operands[i] =
        convert(&operands.items[reversed ? operands.count - 1 - i : i], instruction.mnemonic, mode);
  x86_describe(&instruction, description);
  description->origin = origin_of(&operands, &instruction, mode);
  if (instruction.count == 1 && transfers_control(instruction.mnemonic))
    name_target(&operands.items[0], &instruction, description);
  if (description->operation.flags & OPERATION_PREFIX && instruction.has_rex_w)
    description->operation.form = X86_FORM_JUMP_REX_W;
}
