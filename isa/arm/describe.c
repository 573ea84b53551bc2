// From a statement to its description; and the instructions that steer control or merely write registers.
#include "isa/arm/arm.h"

enum { LINUX_CLONE = 120, LINUX_CLONE3 = 435 };

const Operand *arm_operand(const Statement *statement, size_t index) {
  static const Operand missing = {.flags = OPERAND_OPAQUE};
  return index < statement->operands.count ? &statement->operands.items[index] : &missing;
}

RegisterSet arm_storage(RegisterSet numbers, uint8_t family) {
  if (family != FAMILY_SINGLE && family != FAMILY_QUAD) return numbers;
  RegisterSet storage = 0;
  REGISTERS_EACH (index, numbers >> ARM_D0)
    storage |= family == FAMILY_SINGLE ? REGISTER_BIT(index / 2) : (RegisterSet)3 << (2 * index % 32);
  return storage << ARM_D0;
}

RegisterSet arm_operand_storage(const Operand *operand) {
  if (operand->flags & OPERAND_LIST) return arm_storage(operand->list, operand->base.family);
  if (!operand_is_register(operand)) return 0;
  return arm_storage(REGISTER_BIT(operand->base.number), operand->base.family);
}

void arm_describe_writes(Statement *statement) {
  REGISTERS_EACH (index, statement->mnemonic->detail)
    statement->description->operation.clobbers |= arm_operand_storage(arm_operand(statement, index));
}

// Every instruction that the table omits writes its first operand at most, and a base that it writes back.
void arm_describe_unlisted(Statement *statement) {
  Description *description = statement->description;
  description->operation.clobbers = arm_operand_storage(arm_operand(statement, 0));
  bool names_register = false;
  for (size_t i = 0; i < statement->operands.count; i++) {
    const Operand *operand = arm_operand(statement, i);
    if (operand->flags & OPERAND_MEMORY) arm_write_back(statement, i);
    else if (operand->flags & OPERAND_WRITEBACK) effect_clobber(description, arm_followed(operand->base));
    names_register |= operand->base.size || operand->list;
  }
  if (!names_register && statement->operands.count > 1) description->origin = ODD;
}

// `vmov r0, r1, d0` and `vmov s0, s1, r0, r1` write two operands; `vmov d0, r0, r1` writes one.
void arm_describe_vector_move(Statement *statement) {
  const Operand *first = arm_operand(statement, 0), *second = arm_operand(statement, 1);
  Operation *operation = &statement->description->operation;
  operation->clobbers = arm_operand_storage(first);
  if (statement->operands.count > 2 && first->base.family == second->base.family)
    operation->clobbers |= arm_operand_storage(second);
}

// The destination is a core register, or the flags, which may be spelled as pc.
void arm_describe_status_read(Statement *statement) {
  arm_describe_writes(statement);
  Operation *operation = &statement->description->operation;
  operation->clobbers &= ~REGISTER_BIT(ARM_PC);
  statement->sets_flags = !operation->clobbers;
}

void arm_describe_padding(Statement *statement) {
  statement->description->operation.flags |= OPERATION_PADDING;
}

void arm_describe_trap(Statement *statement) { statement->description->operation.flow = FLOW_TRAP; }

void arm_describe_breakpoint(Statement *statement) {
  arm_describe_trap(statement);
  statement->description->operation.flags |= OPERATION_PADDING | OPERATION_RESUMES;
}

void arm_describe_exception_return(Statement *statement) {
  statement->description->operation.flow = FLOW_INDIRECT;
}

void arm_describe_system_call(Statement *statement) {
  Description *description = statement->description;
  effect_add(description, EFFECT_NEW_STACK, ARM_R7, NO_REGISTER, LINUX_CLONE);
  effect_add(description, EFFECT_NEW_STACK, ARM_R7, NO_REGISTER, LINUX_CLONE3);
  effect_clobber(description, 0);
}

// A target is a symbol even where it is spelled like a register.
static void lead_to(Statement *statement, Flow flow, Text expression) {
  Operand target = parse_expression(statement->parser, expression);
  Description *description = statement->description;
  description->operation.flow = (uint8_t)flow;
  description->symbol = target.subtracted ? NULL : target.symbol;
  description->operand = arm_wrap(target.constant);
}

void arm_describe_branch(Statement *statement) { lead_to(statement, FLOW_JUMP, statement->arguments); }

void arm_describe_test_and_branch(Statement *statement) {
  Text target = statement->arguments;
  text_take_field(&target);
  lead_to(statement, FLOW_BRANCH, target);
}

void arm_describe_call(Statement *statement) {
  lead_to(statement, FLOW_CALL, statement->arguments);
  statement->sets_flags = true;
}

void arm_describe_call_and_exchange(Statement *statement) {
  Operation *operation = &statement->description->operation;
  operation->via = arm_followed(arm_operand(statement, 0)->base);
  operation->flow = FLOW_CALL;
  statement->sets_flags = true;
  if (operation->via == NO_REGISTER) arm_describe_call(statement);
}

void arm_describe_exchange(Statement *statement) {
  Operation *operation = &statement->description->operation;
  Register target = arm_operand(statement, 0)->base;
  if (target.family == FAMILY_CORE && target.number == ARM_PC) return; // goes on, in the ARM encoding
  operation->via = arm_followed(target);
  operation->flow = operation->via == ARM_LR ? FLOW_RETURN : FLOW_INDIRECT;
  if (operation->flow == FLOW_INDIRECT) operation->form = FORM_WORD_TABLE;
}

void arm_describe_table_branch(Statement *statement) {
  Operation *operation = &statement->description->operation;
  operation->flow = FLOW_INDIRECT;
  if (arm_operand(statement, 0)->base.number == ARM_PC) operation->form = statement->mnemonic->detail;
}

void arm_make_conditional(Description *description, uint8_t condition) {
  static const uint8_t tests[WHEN_ALWAYS] = {
      [WHEN_EQUAL] = CONDITION_EQUAL, [WHEN_NOT_EQUAL] = CONDITION_NOT_EQUAL};
  if (condition >= WHEN_ALWAYS) return;
  Operation *operation = &description->operation;
  operation->form |= (uint8_t)(FORM_FIRST_CONDITION + condition);
  operation->condition = tests[condition];
  operation->flags &= (uint16_t)~OPERATION_PADDING;
  if (operation->flow == FLOW_JUMP) operation->flow = FLOW_BRANCH;
  else operation->flags |= OPERATION_CONDITIONAL;
}

// A result in pc that the describer did not take for a return is a computed jump.
static void jump_if_pc_is_written(Operation *operation) {
  if (!registers_have(operation->clobbers, ARM_PC)) return;
  operation->clobbers &= ~REGISTER_BIT(ARM_PC);
  if (operation->flow != FLOW_NEXT) return;
  operation->flow = FLOW_INDIRECT;
  operation->form = FORM_WORD_TABLE;
}

static uint8_t size_of(Spelling spelling, bool thumb) {
  // The assembler may put an IT before a conditional Thumb instruction, and drops one from ARM code.
  if (thumb) return spelling.condition == WHEN_ALWAYS && spelling.mnemonic ? spelling.width : 0;
  return spelling.mnemonic && spelling.mnemonic->describe == arm_describe_if_then ? 0 : 4;
}

// Parsing is most of the cost, and of many instructions only the destination matters.
static void read_operands(Statement *statement, Mode mode) {
  const Mnemonic *mnemonic = statement->mnemonic;
  Text arguments = statement->arguments;
  if (mnemonic && mnemonic->traits & TRAIT_OWN_SYNTAX) return;
  if (mnemonic ? mnemonic->describe == arm_describe_writes && mnemonic->detail <= 1
               : !memchr(arguments.start, '[', arguments.length)) {
    parse_operands(statement->parser, text_take_field(&arguments), mode, &statement->operands);
    if (operand_is_register(arm_operand(statement, 0))) return;
  }
  parse_operands(statement->parser, statement->arguments, mode, &statement->operands);
}

void arm_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                  Description *description) {
  (void)target;
  Spelling spelling = arm_read_mnemonic(mnemonic);
  Statement statement;
  statement.mnemonic = spelling.mnemonic;
  statement.arguments = arguments;
  statement.thumb = mode & MODE_THUMB;
  statement.sets_flags = spelling.sets_flags;
  statement.description = description;
  statement.parser = parser;
  read_operands(&statement, mode);

  description->size = size_of(spelling, statement.thumb);
  (spelling.mnemonic ? spelling.mnemonic->describe : arm_describe_unlisted)(&statement);
  jump_if_pc_is_written(&description->operation);
  if (statement.sets_flags) description->operation.form |= FORM_SETS_FLAGS;
  arm_make_conditional(description, spelling.condition);
}
