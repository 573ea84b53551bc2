// The MIPS instructions that change the flow.
#include "isa/mips/mips.h"
#include "parser/symbol.h"

enum { SYSTEM_CLONE = 4120, SYSTEM_CLONE3 = 4435 };

// The details of a row.
enum {
  COMPACT = 1 << 0, // has no delay slot
  LIKELY = 1 << 1,
  LINKS = 1 << 2,
  IF_EQUAL = 1 << 3,   // taken where its registers are equal; a lone one is compared with zero
  IF_UNEQUAL = 1 << 4, // taken only where they are not
  EXACTLY = 1 << 5,    // and on no other condition
};

static void take_flow(const MipsStatement *statement, Flow flow) {
  Operation *operation = &statement->description->operation;
  operation->flow = (uint8_t)flow;
  if (statement->detail & LIKELY) operation->form = FORM_LIKELY;
  if ((statement->mode & MODE_NOREORDER) && !(statement->detail & COMPACT))
    operation->flags |= OPERATION_DELAYED;
}

static const Operand *last_operand(const MipsStatement *statement) {
  return mips_operand(statement, statement->operands.count - 1);
}

static void take_target(const MipsStatement *statement) {
  const Operand *target = last_operand(statement);
  if (!target->symbol || target->subtracted || (target->flags & OPERAND_OPAQUE)) return;
  statement->description->symbol = target->symbol;
  statement->description->operand = (int32_t)target->constant;
}

static bool leads_past_slot(const Operand *target) {
  return target->symbol && text_is(target->symbol->name, ".") && target->constant == 8;
}

static void read_branch(const MipsStatement *statement) {
  Description *description = statement->description;
  int detail = statement->detail;
  size_t count = statement->operands.count;
  uint8_t left = count > 1 ? mips_register(statement, 0) : ZERO;
  uint8_t right = count > 2 ? mips_register(statement, 1) : ZERO;
  bool equal = left == right && left != NO_REGISTER;
  // `bltzal $0` and `bal .+8` only read the program counter.
  if ((equal && (detail & IF_UNEQUAL)) || ((detail & LINKS) && leads_past_slot(last_operand(statement)))) {
    if (detail & LINKS) effect_clobber(description, RA);
    return;
  }
  bool always = equal && (detail & IF_EQUAL);
  take_flow(statement, detail & LINKS ? FLOW_CALL : always ? FLOW_JUMP : FLOW_BRANCH);
  take_target(statement);
  if (statement->mode & MODE_MIPS16) description->operation.flags &= (uint16_t)~OPERATION_DELAYED;
  if ((detail & LINKS) && !always) description->operation.flags |= OPERATION_CONDITIONAL;
  if (detail & EXACTLY)
    description->operation.condition = detail & IF_EQUAL ? CONDITION_EQUAL : CONDITION_NOT_EQUAL;
  if ((left == SP || right == SP) && left != NO_REGISTER && right != NO_REGISTER)
    effect_add(description, EFFECT_COMPARE, left, right, 0);
}

static void jump_through(const MipsStatement *statement, uint8_t via) {
  take_flow(statement, via == RA ? FLOW_RETURN : FLOW_INDIRECT);
  statement->description->operation.via = via;
}

// A plain number is an address in memory, which we cannot tie to a place in the file.
static void read_jump(const MipsStatement *statement) {
  take_target(statement);
  if (statement->description->symbol) take_flow(statement, FLOW_JUMP);
  else jump_through(statement, mips_register(statement, 0));
}

// `jal target`, `jalr register` or `jalr link, register`.
static void read_call(const MipsStatement *statement) {
  Description *description = statement->description;
  uint8_t link = operand_is_register(mips_operand(statement, 1)) ? mips_register(statement, 0) : RA;
  if (link == ZERO) {
    jump_through(statement, mips_register(statement, 1));
    return;
  }
  take_flow(statement, FLOW_CALL);
  take_target(statement);
  description->operation.via = mips_register(statement, statement->operands.count - 1);
  if (link == RA) return;
  description->operation.flags |= OPERATION_PRESERVING;
  description->operation.clobbers |= MIPS_SCRATCH;
  effect_clobber(description, link);
}

static void read_return_and_pop(const MipsStatement *statement) {
  const Operand *size = mips_operand(statement, 0);
  if (operand_is_number(size)) effect_set(statement->description, SP, SP, size->constant);
  else effect_clobber(statement->description, SP);
  jump_through(statement, RA);
}

static void read_exception_return(const MipsStatement *statement) { take_flow(statement, FLOW_RETURN); }

static void read_break(const MipsStatement *statement) {
  take_flow(statement, FLOW_TRAP);
  statement->description->operation.flags |= OPERATION_RESUMES | OPERATION_PADDING;
}

static void read_trap_if_equal(const MipsStatement *statement) {
  if (mips_register(statement, 0) == mips_register(statement, 1)) read_break(statement);
}

static void read_system_call(const MipsStatement *statement) {
  effect_add(statement->description, EFFECT_NEW_STACK, V0, NO_REGISTER, SYSTEM_CLONE);
  effect_add(statement->description, EFFECT_NEW_STACK, V0, NO_REGISTER, SYSTEM_CLONE3);
  statement->description->operation.clobbers |=
      REGISTER_RANGE(AT, A0 - 1) | REGISTER_RANGE(A3, S0 - 1) | REGISTER_RANGE(T8, T9);
}

// clang-format off
#define BRANCH(name, detail) {name, read_branch, detail}
#define AND_LIKELY(name, detail) BRANCH(name, detail), BRANCH(name "l", (detail) | LIKELY)
#define AND_COMPACT(name, detail) AND_LIKELY(name, detail), BRANCH(name "c", (detail) | COMPACT)
#define VECTOR_BRANCHES(name) \
  BRANCH(name ".v", 0), BRANCH(name ".b", 0), BRANCH(name ".h", 0), BRANCH(name ".w", 0), BRANCH(name ".d", 0)

static const MipsMnemonic transfers[] = {
    BRANCH("b", IF_EQUAL), BRANCH("b16", IF_EQUAL), BRANCH("bc", IF_EQUAL | COMPACT),
    AND_COMPACT("beq", IF_EQUAL | EXACTLY), AND_COMPACT("beqz", IF_EQUAL | EXACTLY),
    AND_COMPACT("bne", IF_UNEQUAL | EXACTLY), AND_COMPACT("bnez", IF_UNEQUAL | EXACTLY),
    AND_COMPACT("bge", IF_EQUAL), AND_COMPACT("bgeu", IF_EQUAL), AND_COMPACT("bgez", IF_EQUAL),
    AND_COMPACT("ble", IF_EQUAL), AND_COMPACT("bleu", IF_EQUAL), AND_COMPACT("blez", IF_EQUAL),
    AND_COMPACT("bgt", 0), AND_COMPACT("bgtu", 0), AND_COMPACT("bgtz", 0),
    AND_COMPACT("blt", 0), AND_COMPACT("bltu", 0), AND_COMPACT("bltz", 0),
    AND_LIKELY("bc1f", 0), AND_LIKELY("bc1t", 0), AND_LIKELY("bc2f", 0), AND_LIKELY("bc2t", 0),
    AND_LIKELY("bc0f", 0), AND_LIKELY("bc0t", 0), AND_LIKELY("bc3f", 0), AND_LIKELY("bc3t", 0),
    BRANCH("bc1eqz", 0), BRANCH("bc1nez", 0), BRANCH("bc2eqz", 0), BRANCH("bc2nez", 0),
    BRANCH("bc1eqzc", COMPACT), BRANCH("bc1nezc", COMPACT), BRANCH("bovc", COMPACT), BRANCH("bnvc", COMPACT),
    BRANCH("bc1any2f", 0), BRANCH("bc1any2t", 0), BRANCH("bc1any4f", 0), BRANCH("bc1any4t", 0),
    BRANCH("beqz16", 0), BRANCH("bnez16", 0), BRANCH("bteqz", 0), BRANCH("btnez", 0), BRANCH("bposge32", 0),
    VECTOR_BRANCHES("bz"), VECTOR_BRANCHES("bnz"),

    BRANCH("bal", LINKS | IF_EQUAL), BRANCH("bals", LINKS | IF_EQUAL),
    BRANCH("balc", LINKS | IF_EQUAL | COMPACT),
    AND_COMPACT("bgezal", LINKS | IF_EQUAL), AND_COMPACT("bltzal", LINKS | IF_UNEQUAL),
    BRANCH("bgezals", LINKS | IF_EQUAL), BRANCH("bltzals", LINKS | IF_UNEQUAL),
    BRANCH("nal", LINKS | IF_UNEQUAL),
    BRANCH("beqzalc", LINKS | COMPACT), BRANCH("bnezalc", LINKS | COMPACT),
    BRANCH("bgtzalc", LINKS | COMPACT), BRANCH("blezalc", LINKS | COMPACT),

    {"j", read_jump, 0}, {"jr", read_jump, 0}, {"jr16", read_jump, 0}, {"jr.hb", read_jump, 0},
    {"jrc", read_jump, COMPACT}, {"jrc16", read_jump, COMPACT}, {"jic", read_jump, COMPACT},
    {"jal", read_call, 0}, {"jals", read_call, 0}, {"jalx", read_call, 0},
    {"jalr", read_call, 0}, {"jalr16", read_call, 0}, {"jalr.hb", read_call, 0},
    {"jalrs", read_call, 0}, {"jalrs16", read_call, 0}, {"jalrs.hb", read_call, 0},
    {"jalrc", read_call, COMPACT}, {"jialc", read_call, COMPACT},
    {"jraddiusp", read_return_and_pop, COMPACT}, {"jrcaddiusp", read_return_and_pop, COMPACT},

    {"eret", read_exception_return, COMPACT}, {"eretnc", read_exception_return, COMPACT},
    {"deret", read_exception_return, COMPACT}, {"syscall", read_system_call, 0},
    {"break", read_break, COMPACT}, {"break16", read_break, COMPACT}, {"sdbbp", read_break, COMPACT},
    {"sigrie", read_break, COMPACT}, {"teq", read_trap_if_equal, COMPACT},
};
// clang-format on

static NameTable transfer_table = NAME_TABLE(transfers);

const MipsMnemonic *mips_find_transfer(Text name) { return name_table_find(&transfer_table, name); }
