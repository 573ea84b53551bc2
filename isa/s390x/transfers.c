// The s390x instructions that change the flow.
#include "isa/numbering.h"
#include "isa/s390x/s390x.h"
#include "parser/symbol.h"

enum { SYSTEM_CLONE = 120, SYSTEM_CLONE3 = 435 };

// A mask has a bit for each condition code on which the branch is taken.
enum { NEVER = 0, NOT_EQUAL = 7, EQUAL = 8, ALWAYS = 15, SOMETIMES = 1 };

// The details of a row.
enum {
  MASK = 15,
  MASK_FIRST = 1 << 4, // the first operand is the mask
  COMPARES = 1 << 5,   // the first two operands, and without a suffix the third is the mask
  COUNTS = 1 << 6,     // it changes its first operand
  LINKS = 1 << 7,
  THROUGH_REGISTER = 1 << 8,
  THROUGH_ADDRESS = 1 << 9,
};

typedef struct {
  const char *name;
  int detail;
} Transfer;

// clang-format off
#define CONDITIONS(prefix, suffix, detail)                                                                   \
  {prefix "o" suffix, (detail) | 1}, {prefix "h" suffix, (detail) | 2}, {prefix "p" suffix, (detail) | 2},   \
  {prefix "nle" suffix, (detail) | 3}, {prefix "l" suffix, (detail) | 4}, {prefix "m" suffix, (detail) | 4}, \
  {prefix "nhe" suffix, (detail) | 5}, {prefix "lh" suffix, (detail) | 6},                                   \
  {prefix "ne" suffix, (detail) | 7}, {prefix "nz" suffix, (detail) | 7},                                    \
  {prefix "e" suffix, (detail) | 8}, {prefix "z" suffix, (detail) | 8}, {prefix "nlh" suffix, (detail) | 9}, \
  {prefix "he" suffix, (detail) | 10}, {prefix "nl" suffix, (detail) | 11},                                  \
  {prefix "nm" suffix, (detail) | 11}, {prefix "le" suffix, (detail) | 12},                                  \
  {prefix "nh" suffix, (detail) | 13}, {prefix "np" suffix, (detail) | 13},                                  \
  {prefix "no" suffix, (detail) | 14}
#define COMPARISONS(prefix)                                                                                  \
  {prefix "j", COMPARES}, CONDITIONS(prefix "j", "", COMPARES),                                              \
  {prefix "b", COMPARES | THROUGH_ADDRESS}, CONDITIONS(prefix "b", "", COMPARES | THROUGH_ADDRESS)
#define LOOP(name, detail) {name, COUNTS | SOMETIMES | (detail)}

static const Transfer transfers[] = {
    {"j", ALWAYS}, {"bru", ALWAYS}, {"jnop", NEVER}, CONDITIONS("j", "", 0), CONDITIONS("br", "", 0),
    {"jg", ALWAYS}, {"jlu", ALWAYS}, {"brul", ALWAYS}, {"jgnop", NEVER}, {"jlnop", NEVER},
    CONDITIONS("jg", "", 0), CONDITIONS("br", "l", 0),
    {"brc", MASK_FIRST}, {"brcl", MASK_FIRST}, {"jc", MASK_FIRST}, {"jlc", MASK_FIRST},
    {"br", THROUGH_REGISTER | ALWAYS}, {"nopr", NEVER}, {"bcr", THROUGH_REGISTER | MASK_FIRST},
    CONDITIONS("b", "r", THROUGH_REGISTER),
    {"b", THROUGH_ADDRESS | ALWAYS}, {"nop", NEVER}, {"bc", THROUGH_ADDRESS | MASK_FIRST},
    CONDITIONS("b", "", THROUGH_ADDRESS),
    {"bi", ALWAYS | THROUGH_ADDRESS}, {"bic", MASK_FIRST | THROUGH_ADDRESS},
    CONDITIONS("bi", "", THROUGH_ADDRESS),
    COMPARISONS("cr"), COMPARISONS("cgr"), COMPARISONS("clr"), COMPARISONS("clgr"),
    COMPARISONS("ci"), COMPARISONS("cgi"), COMPARISONS("cli"), COMPARISONS("clgi"),
    LOOP("brct", 0), LOOP("brctg", 0), LOOP("brcth", 0), LOOP("jct", 0), LOOP("jctg", 0),
    LOOP("brxh", 0), LOOP("brxhg", 0), LOOP("brxle", 0), LOOP("brxlg", 0),
    LOOP("jxh", 0), LOOP("jxhg", 0), LOOP("jxle", 0), LOOP("jxleg", 0),
    LOOP("bctr", THROUGH_REGISTER), LOOP("bctgr", THROUGH_REGISTER),
    LOOP("bct", THROUGH_ADDRESS), LOOP("bctg", THROUGH_ADDRESS), LOOP("bxh", THROUGH_ADDRESS),
    LOOP("bxhg", THROUGH_ADDRESS), LOOP("bxle", THROUGH_ADDRESS), LOOP("bxleg", THROUGH_ADDRESS),
    {"bras", LINKS}, {"brasl", LINKS}, {"jas", LINKS}, {"jasl", LINKS},
    {"basr", LINKS | THROUGH_REGISTER}, {"balr", LINKS | THROUGH_REGISTER},
    {"bassm", LINKS | THROUGH_REGISTER},
    {"bas", LINKS | THROUGH_ADDRESS}, {"bal", LINKS | THROUGH_ADDRESS},
};
// clang-format on

static NameTable transfer_table = NAME_TABLE(transfers);

static int mask_of(const S390xStatement *statement) {
  int detail = statement->detail, mask = detail & MASK;
  if ((detail & MASK_FIRST) || ((detail & COMPARES) && !mask)) {
    const Operand *operand = s390x_operand(statement, detail & COMPARES ? 2 : 0);
    mask = operand_is_number(operand) ? (int)(operand->constant & MASK) : SOMETIMES;
  }
  // A comparison never gives condition code 3.
  if ((detail & COMPARES) && (mask & 14) == 6) return NOT_EQUAL;
  return (detail & COMPARES) && (mask & 14) == EQUAL ? EQUAL : mask;
}

// A branch to r0 is not taken.
static bool goes_nowhere(const S390xStatement *statement) {
  return (statement->detail & THROUGH_REGISTER) &&
         s390x_register(statement, statement->operands.count - 1, R0) == R0;
}

static bool is_here(const Description *description, int32_t distance) {
  bool from_here = description->symbol ? text_is(description->symbol->name, ".")
                                       : description->operation.flags & OPERATION_RELATIVE;
  return from_here && description->operand == distance;
}

static void go_through(uint8_t via, int mask, Operation *operation) {
  operation->flow = via == R14 ? FLOW_RETURN : FLOW_INDIRECT;
  operation->via = via;
  if (mask != ALWAYS) operation->flags |= OPERATION_CONDITIONAL;
}

static void read_indirect_branch(const S390xStatement *statement, int mask) {
  size_t last = statement->operands.count - 1;
  S390xAddress address = s390x_address(statement, last, true);
  uint8_t via = address.index == NO_REGISTER ? address.base : NO_REGISTER;
  go_through(statement->detail & THROUGH_REGISTER ? s390x_register(statement, last, R0) : via, mask,
             &statement->description->operation);
}

// -mindirect-branch and -mfunction-return send branches through thunks that are named for their register.
static int thunk_register(const Symbol *symbol) {
  static const char prefix[] = "__s390_indirect_jump_r";
  if (!symbol || !text_starts_with(symbol->name, prefix)) return -1;
  return register_number(text_skip(symbol->name, sizeof prefix - 1), 16);
}

static void read_relative_branch(const S390xStatement *statement, int mask) {
  Description *description = statement->description;
  Operation *operation = &description->operation;
  s390x_take_target(statement);
  operation->flow = mask == ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
  operation->condition = mask == EQUAL       ? CONDITION_EQUAL
                         : mask == NOT_EQUAL ? CONDITION_NOT_EQUAL
                                             : CONDITION_OTHER;
  int thunk = thunk_register(description->symbol);
  bool traps = is_here(description, 2) && !(statement->detail & (COUNTS | COMPARES));
  if (thunk < 0 && !traps) return;
  // A branch into its own second half is a trap.
  description->symbol = NULL;
  *operation = (Operation){.flow = mask == ALWAYS ? FLOW_TRAP : FLOW_NEXT, .via = NO_REGISTER};
  if (thunk >= 0) go_through((uint8_t)thunk, mask, operation);
}

// With another link register than r14, the short form steps over a literal pool and keeps its address.
static void read_call(const S390xStatement *statement, Text name) {
  Description *description = statement->description;
  uint8_t link = s390x_register(statement, 0, R0);
  if (link != R14 || goes_nowhere(statement)) effect_clobber(description, link);
  if (goes_nowhere(statement)) return;
  if (!(statement->detail & (THROUGH_REGISTER | THROUGH_ADDRESS))) s390x_take_target(statement);
  bool is_short = text_is(name, "bras") || text_is(name, "jas");
  description->operation.flow = link != R14 && is_short ? FLOW_JUMP : FLOW_CALL;
  if (link != R14 && !is_short) description->operation.flags |= OPERATION_PRESERVING;
}

// `svc 0` takes the number from r1.
static void read_system_call(const S390xStatement *statement) {
  Description *description = statement->description;
  int64_t number = s390x_operand(statement, 0)->constant;
  if (number == SYSTEM_CLONE) effect_set(description, R2, NO_REGISTER, number);
  if (number == SYSTEM_CLONE || number == 0)
    effect_add(description, EFFECT_NEW_STACK, number ? R2 : R1, NO_REGISTER, SYSTEM_CLONE);
  if (number == 0) effect_add(description, EFFECT_NEW_STACK, R1, NO_REGISTER, SYSTEM_CLONE3);
  effect_clobber(description, R2);
}

static void read_branch(const S390xStatement *statement, Text name) {
  Description *description = statement->description;
  int detail = statement->detail, mask = mask_of(statement);
  if (detail & COUNTS) effect_clobber(description, s390x_register(statement, 0, R0));
  uint8_t left = s390x_register(statement, 0, R0), right = s390x_register(statement, 1, R0);
  if ((detail & COMPARES) && text_contains(name, "gr") && (left == R15 || right == R15))
    effect_add(description, EFFECT_COMPARE, left, right, 0);
  if (mask == NEVER) description->operation.flags |= OPERATION_PADDING;
  if (mask == NEVER || goes_nowhere(statement)) return;
  if (detail & (THROUGH_REGISTER | THROUGH_ADDRESS)) read_indirect_branch(statement, mask);
  else read_relative_branch(statement, mask);
}

bool s390x_read_transfer(Text name, S390xStatement *statement) {
  if (text_is(name, "svc")) {
    read_system_call(statement);
    return true;
  }
  const Transfer *transfer = name_table_find(&transfer_table, name);
  if (!transfer) return false;
  statement->detail = transfer->detail;
  if (transfer->detail & LINKS) read_call(statement, name);
  else read_branch(statement, name);
  return true;
}
