// The s390x instructions whose results the analysis follows: 64-bit moves and sums, loads and stores.
#include "isa/s390x/s390x.h"
#include "support/table.h"

// The details of a row. The low bits hold a size, a shift or an EffectKind.
enum { AMOUNT = 63, FLOAT_FIRST = 1 << 6, FLOAT_SECOND = 1 << 7, UNSIGNED = 1 << 8, LOADS = 1 << 9 };

static uint8_t amount(const S390xStatement *statement) { return (uint8_t)(statement->detail & AMOUNT); }

static uint8_t first(const S390xStatement *statement) {
  return s390x_register(statement, 0, statement->detail & FLOAT_FIRST ? F0 : R0);
}

static void forget_first(const S390xStatement *statement) {
  effect_clobber(statement->description, first(statement));
}

static void read_move(const S390xStatement *statement) {
  uint8_t source = s390x_register(statement, 1, statement->detail & FLOAT_SECOND ? F0 : R0);
  if (source == NO_REGISTER) forget_first(statement);
  else effect_set(statement->description, first(statement), source, 0);
}

// The last operand, where it is a number. A disassembler may print a signed one of 32 bits without its sign.
static bool take_number(const S390xStatement *statement, int64_t *number) {
  const Operand *operand = s390x_operand(statement, statement->operands.count - 1);
  *number = statement->detail & UNSIGNED ? (int64_t)(uint32_t)operand->constant : (int32_t)operand->constant;
  if (!operand_is_number(operand)) forget_first(statement);
  return operand_is_number(operand);
}

static void read_constant(const S390xStatement *statement) {
  int64_t number = 0;
  if (take_number(statement, &number))
    effect_set(statement->description, first(statement), NO_REGISTER,
               (int64_t)((uint64_t)number << amount(statement)));
}

static void read_or(const S390xStatement *statement) {
  int64_t number = 0;
  if (take_number(statement, &number))
    effect_add(statement->description, EFFECT_OR, first(statement), first(statement),
               number << amount(statement));
}

// The first source, which is the destination unless there are three operands.
static uint8_t left_source(const S390xStatement *statement) {
  return s390x_register(statement, statement->operands.count > 2, R0);
}

static void read_sum_with_number(const S390xStatement *statement) {
  int64_t number = 0;
  if (left_source(statement) == NO_REGISTER) forget_first(statement);
  else if (take_number(statement, &number))
    effect_set(statement->description, first(statement), left_source(statement),
               amount(statement) == EFFECT_SUBTRACT ? -number : number);
}

static void read_sum(const S390xStatement *statement) {
  uint8_t left = left_source(statement), right = s390x_register(statement, statement->operands.count - 1, R0);
  if (left == NO_REGISTER || right == NO_REGISTER) forget_first(statement);
  else effect_combine(statement->description, (EffectKind)amount(statement), first(statement), left, right);
}

static void read_sum_with_memory(const S390xStatement *statement) {
  forget_first(statement);
  if (first(statement) == R11 || first(statement) == R15)
    statement->description->operation.form = FORM_SUM_WITH_MEMORY;
}

static void read_comparison(const S390xStatement *statement) {
  uint8_t left = first(statement), right = s390x_register(statement, 1, R0);
  if (left == R15 || right == R15) effect_add(statement->description, EFFECT_COMPARE, left, right, 0);
}

static void read_address(const S390xStatement *statement) {
  S390xAddress address = s390x_address(statement, 1, true);
  if (!address.is_absolute) forget_first(statement);
  else
    effect_add(statement->description, address.index == NO_REGISTER ? EFFECT_SET : EFFECT_ADD,
               first(statement), address.base, address.displacement)
        ->other = address.index;
}

static void transfer(const S390xStatement *statement, uint8_t reg, S390xAddress address, int skip,
                     uint8_t size) {
  bool loads = statement->detail & LOADS;
  if (address.is_absolute && address.base != NO_REGISTER)
    (loads ? effect_load : effect_store)(statement->description, reg, address.base,
                                         (int64_t)(int32_t)address.displacement + skip, size)
        ->other = address.index;
  else if (loads) effect_clobber(statement->description, reg);
}

static void read_access(const S390xStatement *statement) {
  transfer(statement, first(statement), s390x_address(statement, 1, true), 0, amount(statement));
}

// The range may wrap round from r15 to r0. A register that is also the base is loaded last.
static void read_multiple(const S390xStatement *statement) {
  uint8_t low = first(statement), high = s390x_register(statement, 1, R0), size = amount(statement);
  S390xAddress address = s390x_address(statement, 2, false);
  if (low > R15 || high > R15) {
    statement->description->operation.flags |= OPERATION_UNKNOWABLE;
    return;
  }
  for (int is_base = 0; is_base < 2; is_base++)
    for (int i = 0; i <= ((high - low) & 15); i++) {
      uint8_t reg = (low + i) & 15;
      if ((reg == address.base) == is_base) transfer(statement, reg, address, i * size, size);
    }
}

// Changes the memory at its first operand, which holds the length unless the row gives it.
static void read_update(const S390xStatement *statement) {
  S390xAddress address = s390x_address(statement, 0, false);
  int64_t size = amount(statement) ? amount(statement) : address.length;
  if (size > 0) transfer(statement, NO_REGISTER, address, 0, size > UINT8_MAX ? UINT8_MAX : (uint8_t)size);
}

static void read_literal(const S390xStatement *statement) {
  forget_first(statement);
  s390x_take_target(statement);
  statement->description->operation.literal_size = amount(statement);
}

static void read_execute(const S390xStatement *statement) {
  s390x_take_target(statement);
  statement->description->operation.flags |= OPERATION_EXECUTES;
}

// Loading a register from itself is the usual way to test it.
static void read_test(const S390xStatement *statement) {
  if (s390x_register(statement, 0, R0) != s390x_register(statement, 1, R0)) forget_first(statement);
}

// clang-format off
static const struct {
  const char *name;
  void (*read)(const S390xStatement *statement);
  int detail;
} mnemonics[] = {
    {"lgr", read_move, 0}, {"ltgr", read_move, 0}, {"ldgr", read_move, FLOAT_FIRST},
    {"lgdr", read_move, FLOAT_SECOND}, {"ldr", read_move, FLOAT_FIRST | FLOAT_SECOND},
    {"lghi", read_constant, 0}, {"lgfi", read_constant, 0}, {"llilf", read_constant, UNSIGNED},
    {"llill", read_constant, UNSIGNED}, {"llilh", read_constant, UNSIGNED | 16},
    {"oilf", read_or, UNSIGNED}, {"oill", read_or, UNSIGNED}, {"oilh", read_or, UNSIGNED | 16},
    {"aghi", read_sum_with_number, EFFECT_ADD}, {"agfi", read_sum_with_number, EFFECT_ADD},
    {"aghik", read_sum_with_number, EFFECT_ADD}, {"alghsik", read_sum_with_number, EFFECT_ADD},
    {"algfi", read_sum_with_number, EFFECT_ADD | UNSIGNED},
    {"slgfi", read_sum_with_number, EFFECT_SUBTRACT | UNSIGNED},
    {"agr", read_sum, EFFECT_ADD}, {"agrk", read_sum, EFFECT_ADD},
    {"algr", read_sum, EFFECT_ADD}, {"algrk", read_sum, EFFECT_ADD},
    {"sgr", read_sum, EFFECT_SUBTRACT}, {"sgrk", read_sum, EFFECT_SUBTRACT},
    {"slgr", read_sum, EFFECT_SUBTRACT}, {"slgrk", read_sum, EFFECT_SUBTRACT},
    {"ag", read_sum_with_memory, 0}, {"alg", read_sum_with_memory, 0}, {"agf", read_sum_with_memory, 0},
    {"cgr", read_comparison, 0}, {"clgr", read_comparison, 0},
    {"la", read_address, 0}, {"lay", read_address, 0},
    {"lg", read_access, LOADS | 8}, {"ltg", read_access, LOADS | 8},
    {"ld", read_access, LOADS | FLOAT_FIRST | 8}, {"ldy", read_access, LOADS | FLOAT_FIRST | 8},
    {"stg", read_access, 8}, {"std", read_access, FLOAT_FIRST | 8}, {"stdy", read_access, FLOAT_FIRST | 8},
    {"st", read_access, 4}, {"sty", read_access, 4},
    {"ste", read_access, FLOAT_FIRST | 4}, {"stey", read_access, FLOAT_FIRST | 4},
    {"sth", read_access, 2}, {"sthy", read_access, 2}, {"stc", read_access, 1}, {"stcy", read_access, 1},
    {"stmg", read_multiple, 8}, {"stm", read_multiple, 4}, {"stmy", read_multiple, 4},
    {"lmg", read_multiple, LOADS | 8}, {"lm", read_multiple, LOADS | 4}, {"lmy", read_multiple, LOADS | 4},
    {"lmh", read_multiple, LOADS | 4},
    {"mvghi", read_update, 8}, {"agsi", read_update, 8}, {"algsi", read_update, 8},
    {"mvc", read_update, 0}, {"xc", read_update, 0},
    {"lgrl", read_literal, 8}, {"lrl", read_literal, 4}, {"lgfrl", read_literal, 4},
    {"llgfrl", read_literal, 4},
    {"ltr", read_test, 0}, {"ltebr", read_test, FLOAT_FIRST}, {"ltdbr", read_test, FLOAT_FIRST},
    {"exrl", read_execute, 0},
};
// clang-format on

static NameTable mnemonic_table = NAME_TABLE(mnemonics);

bool s390x_read_followed(Text name, S390xStatement *statement) {
  const __typeof__(mnemonics[0]) *known = name_table_find(&mnemonic_table, name);
  if (!known) return false;
  statement->detail = known->detail;
  known->read(statement);
  return true;
}
