// Reads RISC-V statements, pseudo-instructions included, as Fields.
#include "isa/riscv/riscv.h"
#include "parser/symbol.h"

typedef struct {
  const Target *target;
  OperandParser *parser;
  Text arguments;
  Mode mode;
  Operands operands;
  Description *description;
} Statement;

typedef struct {
  const char *name;
  void (*read)(Statement *statement, Fields *fields); // NULL where the operands do not matter
  Fields start;
} Mnemonic;

static const Operand *operand_at(const Statement *statement, size_t index) {
  static const Operand missing = {.flags = OPERAND_OPAQUE};
  return index < statement->operands.count ? &statement->operands.items[index] : &missing;
}

// A symbol may have a register's name, as in `%lo(zero)`.
static bool is_register(const Operand *operand) {
  return operand_is_register(operand) && operand_is_absolute(operand) && operand->base.number != NO_REGISTER;
}

static uint8_t register_at(const Statement *statement, size_t index) {
  const Operand *operand = operand_at(statement, index);
  return is_register(operand) ? operand->base.number : ZERO;
}

static void take_immediate(const Operand *operand, Fields *fields) {
  if (operand_is_number(operand)) fields->immediate = operand->constant;
  else fields->action = ACTION_WRITE;
}

static void read_destination(Statement *statement, Fields *fields) { fields->rd = register_at(statement, 0); }

// The compressed forms name their first source once.
static void read_three_registers(Statement *statement, Fields *fields) {
  size_t last = statement->operands.count > 2 ? 2 : 1;
  fields->rd = register_at(statement, 0);
  fields->rs1 = register_at(statement, last - 1);
  fields->rs2 = register_at(statement, last);
}

// `add` and its like take an immediate too.
static void read_arithmetic(Statement *statement, Fields *fields) {
  const Operand *last = operand_at(statement, statement->operands.count > 2 ? 2 : 1);
  read_three_registers(statement, fields);
  bool takes_register = fields->action == ACTION_ADD || fields->action == ACTION_SUB;
  if (is_register(last) ? !takes_register : fields->action == ACTION_SUB) fields->action = ACTION_WRITE;
  if (is_register(last)) return;
  if (fields->action == ACTION_ADD) fields->action = ACTION_ADDI;
  take_immediate(last, fields);
}

static void read_move(Statement *statement, Fields *fields) {
  fields->rd = register_at(statement, 0);
  fields->rs1 = register_at(statement, 1);
}

static void read_bit(Statement *statement, Fields *fields) {
  read_move(statement, fields);
  take_immediate(operand_at(statement, 2), fields);
  fields->size = fields->immediate & 63;
}

static void read_sign_injection(Statement *statement, Fields *fields) {
  read_move(statement, fields);
  if (fields->rs1 != register_at(statement, 2)) fields->action = ACTION_WRITE;
}

static void read_constant(Statement *statement, Fields *fields) {
  fields->rd = register_at(statement, 0);
  take_immediate(operand_at(statement, 1), fields);
  if (statement->target->isa->word_size == 4) fields->immediate = (int32_t)fields->immediate;
}

static void read_upper_constant(Statement *statement, Fields *fields) {
  read_constant(statement, fields);
  fields->immediate = (int32_t)((uint32_t)fields->immediate << 12);
}

static void read_control_register(Statement *statement, Fields *fields) {
  const Operand *source = operand_at(statement, 1);
  fields->rd = register_at(statement, 0);
  if (source->symbol ? text_is(source->symbol->name, "vlenb") : source->constant == CSR_VLENB)
    fields->action = ACTION_VECTOR_LENGTH;
}

// `offset(base)`, or a symbol and perhaps a register in which to form its address.
static void read_access(Statement *statement, Fields *fields) {
  const Operand *address = operand_at(statement, 1);
  bool loads = fields->action == ACTION_LOAD;
  *(loads ? &fields->rd : &fields->rs2) = register_at(statement, 0);
  if ((address->flags & OPERAND_MEMORY) && operand_is_absolute(address) && address->base.number < F0) {
    fields->rs1 = address->base.number;
    fields->immediate = address->constant;
    return;
  }
  fields->action = ACTION_WRITE;
  if (register_at(statement, 2) != ZERO) effect_clobber(statement->description, register_at(statement, 2));
}

// Reads one argument again, as a label may have a register's name.
static void take_target(Statement *statement, size_t index) {
  Operand target = *operand_at(statement, index);
  if (target.base.size) {
    Text rest = statement->arguments;
    for (size_t i = 0; i < index; i++) text_take_field(&rest);
    target = parse_expression(statement->parser, text_take_field(&rest));
  }
  if (target.subtracted || (target.flags & OPERAND_OPAQUE)) return;
  statement->description->symbol = target.symbol;
  statement->description->operand = (int32_t)target.constant;
  if (!target.symbol) statement->description->operation.flags |= OPERATION_RELATIVE;
}

static void read_branch(Statement *statement, Fields *fields) {
  bool has_second = statement->operands.count > 2;
  fields->rs1 = register_at(statement, 0);
  if (has_second) fields->rs2 = register_at(statement, 1);
  take_target(statement, has_second ? 2 : 1);
}

// `jal target` or `jal link, target`.
static void read_jump(Statement *statement, Fields *fields) {
  bool has_link = statement->operands.count > 1;
  if (has_link) fields->rd = register_at(statement, 0);
  take_target(statement, has_link);
  Description *description = statement->description;
  if (description->symbol &&
      riscv_describe_millicode(description->symbol->name, statement->target->isa->word_size, statement->mode,
                               description)) {
    description->symbol = NULL;
    fields->action = ACTION_NONE;
  }
}

// `jump target, scratch`.
static void read_far_jump(Statement *statement, Fields *fields) {
  fields->rs1 = register_at(statement, 1);
  take_target(statement, 0);
}

// The link register is named only where a second register follows.
static void read_indirect_jump(Statement *statement, Fields *fields) {
  bool has_link = operand_at(statement, 1)->base.size;
  if (has_link) fields->rd = register_at(statement, 0);
  const Operand *address = operand_at(statement, has_link);
  if (address->base.number < F0) fields->rs1 = address->base.number;
}

// `cm.push {ra, s0-s2}, -32`.
static void read_block(Statement *statement, Fields *fields) {
  int32_t adjustment = (int16_t)operand_at(statement, 1)->constant;
  fields->rs1 = (uint8_t)riscv_saved_count(operand_at(statement, 0)->list);
  fields->immediate = adjustment < 0 ? -adjustment : adjustment;
}

// `.insn [length,] bits`, or `.insn format opcode, ...`, whose first register is the destination if there is
// one.
static void read_encoding(Statement *statement, Fields *fields) {
  Text rest = statement->arguments;
  Text format = text_take_word(&rest);
  size_t count = statement->operands.count, first = 0;
  const Operand *bits = operand_at(statement, count - 1);
  if (count <= 2 && operand_is_number(operand_at(statement, 0)) && operand_is_number(bits)) {
    *fields = riscv_read_bits((uint32_t)bits->constant, statement->target->isa->word_size, statement->mode);
    if (!riscv_has_target(fields)) return;
    statement->description->operand = (int32_t)fields->immediate;
    statement->description->operation.flags |= OPERATION_RELATIVE;
    return;
  }
  while (first < count && !is_register(operand_at(statement, first))) first++;
  if (text_ends_with(format, "b")) fields->action = ACTION_BRANCH;
  else if (text_ends_with(format, "j")) fields->action = ACTION_JAL;
  else if (text_ends_with(format, "s")) fields->action = ACTION_NONE;
  fields->rd = register_at(statement, first);
  if (riscv_has_target(fields)) take_target(statement, count - 1);
}

#define LOAD(name, bytes)                                                                                    \
  {                                                                                                          \
    name, read_access, { ACTION_LOAD, .size = (bytes) }                                                      \
  }
#define STORE(name, bytes)                                                                                   \
  {                                                                                                          \
    name, read_access, { ACTION_STORE, .size = (bytes) }                                                     \
  }
#define PLAIN(name, read, kind)                                                                              \
  {                                                                                                          \
    name, read, { .action = (kind) }                                                                         \
  }
#define BRANCH(name) PLAIN(name, read_branch, ACTION_BRANCH)
#define INERT(name) PLAIN(name, NULL, ACTION_NONE)

// Without the `c.` of the compressed forms. What is not here writes its first operand.
// clang-format off
static const Mnemonic mnemonics[] = {
    PLAIN("add", read_arithmetic, ACTION_ADD), PLAIN("addi", read_arithmetic, ACTION_ADDI),
    PLAIN("addi16sp", read_arithmetic, ACTION_ADDI), PLAIN("addi4spn", read_arithmetic, ACTION_ADDI),
    PLAIN("addw", read_arithmetic, ACTION_ADDIW), PLAIN("addiw", read_arithmetic, ACTION_ADDIW),
    PLAIN("sub", read_arithmetic, ACTION_SUB),
    PLAIN("or", read_arithmetic, ACTION_ORI), PLAIN("ori", read_arithmetic, ACTION_ORI),
    PLAIN("sll", read_arithmetic, ACTION_SLLI), PLAIN("slli", read_arithmetic, ACTION_SLLI),
    PLAIN("mul", read_three_registers, ACTION_MUL),
    {"sh1add", read_three_registers, {ACTION_SHIFT_ADD, .size = 1}},
    {"sh2add", read_three_registers, {ACTION_SHIFT_ADD, .size = 2}},
    {"sh3add", read_three_registers, {ACTION_SHIFT_ADD, .size = 3}},
    PLAIN("bset", read_bit, ACTION_SET_BIT), PLAIN("bseti", read_bit, ACTION_SET_BIT),
    PLAIN("mv", read_move, ACTION_ADDI), PLAIN("move", read_move, ACTION_ADDI),
    PLAIN("sext.w", read_move, ACTION_ADDIW),
    PLAIN("fmv.d", read_move, ACTION_ADDI), PLAIN("fsgnj.d", read_sign_injection, ACTION_ADDI),
    PLAIN("fmv.x.d", read_move, ACTION_ADDI), PLAIN("fmv.d.x", read_move, ACTION_ADDI),
    PLAIN("li", read_constant, ACTION_ADDI), PLAIN("lui", read_upper_constant, ACTION_ADDI),
    PLAIN("csrr", read_control_register, ACTION_WRITE), PLAIN("csrrs", read_control_register, ACTION_WRITE),

    LOAD("lb", 1), LOAD("lbu", 1), LOAD("lh", 2), LOAD("lhu", 2), LOAD("lwu", 4),
    LOAD("lw", 4), LOAD("lwsp", 4), LOAD("ld", 8), LOAD("ldsp", 8),
    LOAD("flh", 2), LOAD("flw", 4), LOAD("flwsp", 4), LOAD("fld", 8), LOAD("fldsp", 8), LOAD("flq", 16),
    STORE("sb", 1), STORE("sh", 2), STORE("sw", 4), STORE("swsp", 4), STORE("sd", 8), STORE("sdsp", 8),
    STORE("fsh", 2), STORE("fsw", 4), STORE("fswsp", 4), STORE("fsd", 8), STORE("fsdsp", 8), STORE("fsq", 16),

    PLAIN("beq", read_branch, ACTION_BEQ), PLAIN("beqz", read_branch, ACTION_BEQ),
    PLAIN("bne", read_branch, ACTION_BNE), PLAIN("bnez", read_branch, ACTION_BNE),
    BRANCH("blt"), BRANCH("bltu"), BRANCH("bltz"), BRANCH("ble"), BRANCH("bleu"), BRANCH("blez"),
    BRANCH("bgt"), BRANCH("bgtu"), BRANCH("bgtz"), BRANCH("bge"), BRANCH("bgeu"), BRANCH("bgez"),
    BRANCH("cv.beqimm"), BRANCH("cv.bneimm"),
    PLAIN("j", read_jump, ACTION_JAL), PLAIN("jump", read_far_jump, ACTION_JAL),
    {"jal", read_jump, {ACTION_JAL, .rd = RA}}, {"call", read_jump, {ACTION_JAL, .rd = RA}},
    {"tail", read_jump, {ACTION_JAL, .rs1 = T1}},
    PLAIN("jr", read_indirect_jump, ACTION_JALR), {"jalr", read_indirect_jump, {ACTION_JALR, .rd = RA}},
    {"ret", NULL, {ACTION_JALR, .rs1 = RA}},
    PLAIN("mret", NULL, ACTION_TRAP_RETURN), PLAIN("sret", NULL, ACTION_TRAP_RETURN),
    PLAIN("uret", NULL, ACTION_TRAP_RETURN), PLAIN("dret", NULL, ACTION_TRAP_RETURN),
    PLAIN("ecall", NULL, ACTION_ECALL), PLAIN("scall", NULL, ACTION_ECALL),
    PLAIN("ebreak", NULL, ACTION_EBREAK), PLAIN("sbreak", NULL, ACTION_EBREAK),
    PLAIN("unimp", NULL, ACTION_UNIMP), PLAIN("nop", NULL, ACTION_NOP),
    PLAIN(".insn", read_encoding, ACTION_WRITE),

    PLAIN("cm.push", read_block, ACTION_PUSH), PLAIN("cm.pop", read_block, ACTION_POP),
    PLAIN("cm.popret", read_block, ACTION_POP_RETURN),
    {"cm.popretz", read_block, {ACTION_POP_RETURN, .rd = A0}},
    PLAIN("cm.mvsa01", read_move, ACTION_WRITE_PAIR),
    {"cm.mva01s", NULL, {ACTION_WRITE_PAIR, .rd = A0, .rs1 = A1}},
    PLAIN("cm.jt", NULL, ACTION_JALR), {"cm.jalt", NULL, {ACTION_JALR, .rd = RA}},

    INERT("fence"), INERT("fence.i"), INERT("fence.tso"), INERT("pause"), INERT("wfi"),
    INERT("sfence.vma"), INERT("sinval.vma"), INERT("hfence.vvma"), INERT("hfence.gvma"),
    INERT("hsv.b"), INERT("hsv.h"), INERT("hsv.w"), INERT("hsv.d"), INERT("sspush"), INERT("sspopchk"),
};
// clang-format on

static NameTable mnemonic_table = NAME_TABLE(mnemonics);

// These name a destination only when they have two operands.
static bool only_sets_float_status(Text name, const Operands *operands) {
  return operands->count == 1 && text_starts_with(name, "fs");
}

static bool mentions_register(const Operands *operands) {
  for (size_t i = 0; i < operands->count; i++)
    if (operands->items[i].base.size) return true;
  return false;
}

void riscv_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                    Description *description) {
  char room[32];
  Text name = text_fold(mnemonic, room, sizeof room);
  if (text_starts_with(name, "c.")) name = text_skip(name, 2);
  Statement statement = {target, parser, arguments, mode, .description = description};
  parse_operands(parser, arguments, mode, &statement.operands);

  const Mnemonic *known = name_table_find(&mnemonic_table, name);
  Fields fields = known ? known->start : (Fields){.action = ACTION_WRITE};
  if (known && known->read) known->read(&statement, &fields);
  if (!known && !only_sets_float_status(name, &statement.operands)) read_destination(&statement, &fields);
  if (!known && !mentions_register(&statement.operands)) description->origin = ODD;
  riscv_act(&fields, target->isa->word_size, description);
}
