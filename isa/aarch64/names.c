// AArch64's register names and operand keywords.
#include "isa/aarch64/statement.h"
#include "support/table.h"

typedef struct {
  const char *name;
  NameMeaning meaning;
} FixedName;

static const FixedName fixed_names[] = {
    {"sp", {.reg = {AARCH64_SP, 8, FAMILY_GENERAL}}},
    {"wsp", {.reg = {AARCH64_SP, 4, FAMILY_GENERAL}}},
    {"fp", {.reg = {AARCH64_FP, 8, FAMILY_GENERAL}}},
    {"lr", {.reg = {AARCH64_LR, 8, FAMILY_GENERAL}}},
    {"ip0", {.reg = {AARCH64_IP0, 8, FAMILY_GENERAL}}},
    {"ip1", {.reg = {AARCH64_IP1, 8, FAMILY_GENERAL}}},
    {"xzr", {.reg = {NO_REGISTER, 8, FAMILY_ZERO}}},
    {"wzr", {.reg = {NO_REGISTER, 4, FAMILY_ZERO}}},
    {"lsl", {.keyword = KEYWORD_LSL}},
    {"uxtx", {.keyword = KEYWORD_WHOLE_EXTEND}},
    {"sxtx", {.keyword = KEYWORD_WHOLE_EXTEND}},
    {"mul", {.keyword = KEYWORD_MUL}},
    {"vl", {.keyword = KEYWORD_VL}},
    {"lsr", {.keyword = KEYWORD_OTHER}},
    {"asr", {.keyword = KEYWORD_OTHER}},
    {"ror", {.keyword = KEYWORD_OTHER}},
    {"msl", {.keyword = KEYWORD_OTHER}},
    {"uxtb", {.keyword = KEYWORD_OTHER}},
    {"uxth", {.keyword = KEYWORD_OTHER}},
    {"uxtw", {.keyword = KEYWORD_OTHER}},
    {"sxtb", {.keyword = KEYWORD_OTHER}},
    {"sxth", {.keyword = KEYWORD_OTHER}},
    {"sxtw", {.keyword = KEYWORD_OTHER}},
};

static NameTable fixed_name_table = NAME_TABLE(fixed_names);

// The first register of each bank, by its letter.
static const Register banks['z' + 1] = {
    ['x'] = {0, 8, FAMILY_GENERAL},
    ['w'] = {0, 4, FAMILY_GENERAL},
    ['b'] = {AARCH64_V0, 1, FAMILY_FLOAT},
    ['h'] = {AARCH64_V0, 2, FAMILY_FLOAT},
    ['s'] = {AARCH64_V0, 4, FAMILY_FLOAT},
    ['d'] = {AARCH64_V0, 8, FAMILY_FLOAT},
    ['q'] = {AARCH64_V0, 16, FAMILY_FLOAT},
    ['v'] = {AARCH64_V0, 16, FAMILY_VECTOR},
    ['z'] = {AARCH64_V0, 16, FAMILY_SCALABLE},
    ['p'] = {NO_REGISTER, 2, FAMILY_PREDICATE},
};

// A letter and a number up to 31; for vectors and predicates, perhaps lanes after a dot.
static Register numbered_register(Text name) {
  unsigned char letter = (unsigned char)name.start[0] | 0x20;
  Register reg = letter < COUNT_OF(banks) ? banks[letter] : (Register){0};
  unsigned number = (unsigned)(name.start[1] - '0');
  size_t length = 2;
  if (number && name.length > 2 && is_digit(name.start[2]))
    number = 10 * number + (name.start[length++] - '0');
  bool ends = length == name.length || (reg.family >= FAMILY_VECTOR && name.start[length] == '.');
  if (!reg.size || !ends || number > 31) return (Register){0};
  if (reg.family == FAMILY_GENERAL && number == 31) return (Register){NO_REGISTER, reg.size, FAMILY_ZERO};
  if (reg.number != NO_REGISTER) reg.number = (uint8_t)(reg.number + number);
  return reg;
}

NameMeaning aarch64_classify_name(Text name, Mode mode) {
  (void)mode;
  if (name.length >= 2 && is_digit(name.start[1])) return (NameMeaning){.reg = numbered_register(name)};
  char room[16];
  if (name.length > strlen("uxtx")) return (NameMeaning){0};
  const FixedName *fixed = name_table_find(&fixed_name_table, text_fold(name, room, sizeof room));
  return fixed ? fixed->meaning : (NameMeaning){0};
}
