// What each kind of x86 instruction does to the stack and the registers.
#include "isa/x86/semantics.h"

enum { LINUX_CLONE_64 = 56, LINUX_CLONE_32 = 120, LINUX_CLONE3 = 435, LINUX_INTERRUPT = 0x80 };

static const X86Operand absent = {.kind = X86_IMMEDIATE, .reg = NO_REGISTER};

static const X86Operand *operand_at(const X86Instruction *instruction, size_t index) {
  return index < instruction->count ? &instruction->operands[index] : &absent;
}

static bool is_address(const X86Operand *operand) {
  return operand->kind == X86_MEMORY && operand->is_known && operand->reg != NO_REGISTER;
}

static bool is_number(const X86Operand *operand) {
  return operand->kind == X86_IMMEDIATE && operand->is_known;
}

static bool is_stack_pointer(const X86Operand *operand) {
  return operand->kind == X86_REGISTER && operand->reg == X86_RSP;
}

// x32 code works on esp, and means rsp.
static bool is_whole(const X86Instruction *instruction, const X86Operand *operand) {
  return operand->kind == X86_REGISTER &&
         operand->size >= (operand->reg == X86_RSP ? 4 : instruction->word_size);
}

// The least that it could be: a save that is wrongly thought overwritten costs a rule.
static uint8_t access_size(const X86Instruction *instruction) {
  if (instruction->mnemonic && instruction->mnemonic->size) return instruction->mnemonic->size;
  if (operand_at(instruction, 0)->size) return operand_at(instruction, 0)->size;
  if (instruction->size) return instruction->size;
  for (size_t i = 1; i < instruction->count; i++)
    if (instruction->operands[i].kind != X86_IMMEDIATE && instruction->operands[i].size)
      return instruction->operands[i].size;
  return 4;
}

static Effect *with_value(Description *description, EffectKind kind, uint8_t reg, uint8_t base,
                          const X86Operand *operand, int sign) {
  int64_t value = sign < 0 ? (int64_t)(0 - (uint64_t)operand->value) : operand->value;
  Effect *effect = effect_add(description, kind, reg, base, operand->varies ? 0 : value);
  effect->operand_scale = (int8_t)(operand->varies ? sign : 0);
  return effect;
}

static void access_memory(Description *description, EffectKind kind, uint8_t reg, const X86Operand *memory,
                          uint8_t size) {
  if (is_address(memory)) with_value(description, kind, reg, memory->reg, memory, 1)->size = size;
  else if (kind == EFFECT_LOAD) effect_add(description, EFFECT_FORGET, reg, NO_REGISTER, 0);
}

static void overwrite(const X86Instruction *instruction, size_t index, Description *description) {
  const X86Operand *operand = operand_at(instruction, index);
  if (operand->kind == X86_REGISTER) effect_clobber(description, operand->reg);
  else access_memory(description, EFFECT_STORE, NO_REGISTER, operand, access_size(instruction));
}

static void move_number(const X86Operand *to, const X86Operand *from, Description *description) {
  if (to->size >= 4) {
    with_value(description, EFFECT_SET, to->reg, NO_REGISTER, from, 1);
    return;
  }
  Effect *effect = with_value(description, EFFECT_INSERT, to->reg, NO_REGISTER, from, 1);
  effect->size = (uint8_t)(8 * to->size);
  effect->other = to->is_high_byte ? 8 : 0;
}

static void describe_move(const X86Instruction *instruction, Description *description) {
  const X86Operand *to = operand_at(instruction, 0);
  const X86Operand *from = operand_at(instruction, 1);
  uint8_t size = access_size(instruction);
  // Between vector registers, `movq` keeps only half.
  bool is_partial = to->size > 8 && from->size > 8 && size < to->size;
  bool copies = (is_whole(instruction, to) && is_whole(instruction, from) && !is_partial) ||
                (is_stack_pointer(from) && to->size == 4);
  if (to->kind == X86_MEMORY)
    access_memory(description, EFFECT_STORE, from->kind == X86_REGISTER ? from->reg : NO_REGISTER, to, size);
  else if (copies && from->reg != NO_REGISTER && to->kind == X86_REGISTER)
    effect_set(description, to->reg, from->reg, 0);
  else if (is_whole(instruction, to) && is_address(from))
    access_memory(description, EFFECT_LOAD, to->reg, from, size);
  else if (to->kind == X86_REGISTER && is_number(from)) move_number(to, from, description);
  else overwrite(instruction, 0, description);
}

// The return address's register holds nothing between instructions, so it serves as the spare.
static void describe_exchange(const X86Instruction *instruction, Description *description) {
  bool first_is_register = operand_at(instruction, 0)->kind == X86_REGISTER;
  const X86Operand *reg = operand_at(instruction, !first_is_register);
  const X86Operand *other = operand_at(instruction, first_is_register);
  if (other->kind == X86_REGISTER && other->reg == reg->reg && reg->size != 4) {
    description->operation.flags |= OPERATION_PADDING;
  } else if (is_whole(instruction, reg) && (is_whole(instruction, other) || is_address(other))) {
    effect_set(description, X86_RETURN_ADDRESS, reg->reg, 0);
    if (is_address(other)) access_memory(description, EFFECT_LOAD, reg->reg, other, reg->size);
    else effect_set(description, reg->reg, other->reg, 0);
    if (is_address(other)) access_memory(description, EFFECT_STORE, X86_RETURN_ADDRESS, other, reg->size);
    else effect_set(description, other->reg, X86_RETURN_ADDRESS, 0);
    effect_clobber(description, X86_RETURN_ADDRESS);
  } else {
    overwrite(instruction, 0, description);
    overwrite(instruction, 1, description);
  }
}

static void describe_load_address(const X86Instruction *instruction, Description *description) {
  const X86Operand *to = operand_at(instruction, 0);
  const X86Operand *from = operand_at(instruction, 1);
  bool is_plain = is_whole(instruction, to) && is_address(from);
  if (is_plain && to->reg == from->reg && to->reg != X86_RSP && !from->varies && !from->value)
    description->operation.flags |= OPERATION_PADDING;
  else if (is_plain) with_value(description, EFFECT_SET, to->reg, from->reg, from, 1);
  else if (is_stack_pointer(to)) effect_add(description, EFFECT_ALIGN, X86_RSP, from->reg, 0);
  else overwrite(instruction, 0, description);
  if (is_stack_pointer(to) && is_address(from)) description->operation.form = X86_FORM_LEA_TO_STACK;
}

static bool is_idle(const X86Instruction *instruction) {
  const X86Operand *amount = operand_at(instruction, 1);
  return instruction->count == 2 && is_number(amount) && !amount->varies && !amount->value;
}

static bool is_with_itself(const X86Instruction *instruction) {
  const X86Operand *to = operand_at(instruction, 0);
  const X86Operand *from = operand_at(instruction, 1);
  return instruction->count == 2 && to->kind == X86_REGISTER && from->kind == X86_REGISTER &&
         to->reg == from->reg && to->size >= 4;
}

static void describe_sum(const X86Instruction *instruction, int sign, Description *description) {
  const X86Operand *to = operand_at(instruction, 0);
  const X86Operand *amount = operand_at(instruction, 1);
  bool is_plain = instruction->count == 2 && is_whole(instruction, to);
  if (is_plain && is_number(amount)) {
    with_value(description, EFFECT_SET, to->reg, to->reg, amount, sign);
    if (to->reg == X86_RSP && sign > 0) description->operation.form = X86_FORM_ADD_TO_STACK;
  } else if (is_plain && amount->kind == X86_REGISTER && amount->reg != NO_REGISTER) {
    effect_combine(description, sign > 0 ? EFFECT_ADD : EFFECT_SUBTRACT, to->reg, to->reg, amount->reg);
  } else if (is_plain && to->reg == X86_RSP) {
    effect_add(description, EFFECT_ALIGN, X86_RSP, X86_RSP, 0);
  } else if (!is_idle(instruction)) {
    overwrite(instruction, 0, description);
  }
}

static void describe_arithmetic(const X86Instruction *instruction, X86Kind kind, Description *description) {
  const X86Operand *to = operand_at(instruction, 0);
  bool is_plain = is_whole(instruction, to);
  if ((kind == X86_INCREMENT || kind == X86_DECREMENT) && is_plain && instruction->count == 1)
    effect_set(description, to->reg, to->reg, kind == X86_INCREMENT ? 1 : -1);
  else if (kind == X86_AND && is_plain && instruction->count == 2)
    effect_add(description, EFFECT_ALIGN, to->reg, to->reg, 0);
  else if (kind == X86_XOR && is_with_itself(instruction)) effect_set(description, to->reg, NO_REGISTER, 0);
  else if (kind == X86_AND || !is_idle(instruction)) overwrite(instruction, 0, description);
}

static uint8_t pushed_size(const X86Instruction *instruction) {
  const X86Operand *operand = operand_at(instruction, 0);
  bool is_short = instruction->size == 2 ||
                  (operand->size == 2 && (operand->reg != NO_REGISTER || operand->kind == X86_MEMORY));
  return is_short ? 2 : instruction->word_size;
}

static void push_register(Description *description, uint8_t reg, uint8_t size) {
  effect_store(description, reg, X86_RSP, -size, size);
  effect_set(description, X86_RSP, X86_RSP, -size);
}

static void pop_register(Description *description, uint8_t reg, uint8_t size) {
  effect_load(description, reg, X86_RSP, 0, size);
  if (reg != X86_RSP) effect_set(description, X86_RSP, X86_RSP, size);
}

// APX's `push2` and `pop2` take their operands in order.
static void describe_stack_move(const X86Instruction *instruction, bool pushes, Description *description) {
  uint8_t size = pushed_size(instruction);
  for (size_t i = 0; i == 0 || i < instruction->count; i++) {
    const X86Operand *operand = operand_at(instruction, i);
    uint8_t reg = operand->kind == X86_REGISTER ? operand->reg : NO_REGISTER;
    if (is_address(operand)) {
      reg = X86_RETURN_ADDRESS;
      effect_clobber(description, reg);
    }
    if (pushes && is_address(operand)) access_memory(description, EFFECT_LOAD, reg, operand, size);
    (pushes ? push_register : pop_register)(description, reg, size);
    if (!pushes) access_memory(description, EFFECT_STORE, reg, operand, size);
  }
  if (instruction->count == 1 && is_whole(instruction, operand_at(instruction, 0)))
    description->operation.form = pushes ? X86_FORM_PUSH : X86_FORM_POP;
}

static void describe_frame(const X86Instruction *instruction, X86Kind kind, Description *description) {
  uint8_t word = instruction->word_size;
  if (kind == X86_PUSH_ALL) {
    for (uint8_t reg = 0; reg < 8; reg++) effect_store(description, reg, X86_RSP, -word * (reg + 1), word);
    effect_set(description, X86_RSP, X86_RSP, -8 * word);
  } else if (kind == X86_POP_ALL) {
    for (uint8_t reg = 8; reg--;) pop_register(description, reg == X86_RSP ? NO_REGISTER : reg, word);
  } else if (kind == X86_LEAVE) {
    effect_set(description, X86_RSP, X86_RBP, 0);
    pop_register(description, X86_RBP, word);
  } else {
    const X86Operand *size = operand_at(instruction, 0);
    const X86Operand *level = operand_at(instruction, 1);
    push_register(description, X86_RBP, word);
    effect_set(description, X86_RBP, X86_RSP, 0);
    if (is_number(size) && is_number(level))
      effect_set(description, X86_RSP, X86_RSP, -(size->value & 0xffff) - word * (level->value & 31));
    else effect_add(description, EFFECT_ALIGN, X86_RSP, X86_RSP, 0);
  }
}

static void describe_jump(const X86Instruction *instruction, Operation *operation) {
  const X86Operand *target = operand_at(instruction, 0);
  operation->flow = target->kind == X86_IMMEDIATE ? FLOW_JUMP : FLOW_INDIRECT;
  if (target->kind == X86_REGISTER) operation->via = target->reg;
  if (target->is_rip_relative) operation->form = X86_FORM_JUMP_THROUGH_RIP;
  else if (instruction->has_rex_w && operation->flow == FLOW_INDIRECT) operation->form = X86_FORM_JUMP_REX_W;
}

// After Linux's clone, the child goes on from here with a stack of its own.
static void describe_system_call(uint8_t word_size, Description *description) {
  effect_add(description, EFFECT_NEW_STACK, X86_RAX, NO_REGISTER,
             word_size == 8 ? LINUX_CLONE_64 : LINUX_CLONE_32);
  effect_add(description, EFFECT_NEW_STACK, X86_RAX, NO_REGISTER, LINUX_CLONE3);
}

static void describe_flow(const X86Instruction *instruction, X86Kind kind, Description *description) {
  Operation *operation = &description->operation;
  const X86Operand *first = operand_at(instruction, 0);
  switch (kind) {
  case X86_CALL: operation->flow = FLOW_CALL; break;
  case X86_JUMP: describe_jump(instruction, operation); break;
  case X86_RETURN:
    operation->flow = FLOW_RETURN;
    operation->pops = (uint16_t)first->value;
    break;
  case X86_BREAKPOINT: operation->flags |= OPERATION_PADDING | OPERATION_RESUMES; // fall through
  case X86_TRAP: operation->flow = FLOW_TRAP; break;
  case X86_INTERRUPT:
    if (first->value == LINUX_INTERRUPT) describe_system_call(4, description);
    break;
  case X86_SYSTEM_CALL: describe_system_call(instruction->word_size, description); break;
  case X86_NOP: operation->flags |= OPERATION_PADDING; break;
  case X86_PREFIX: operation->flags |= OPERATION_PREFIX; break;
  default:
    operation->flow = FLOW_BRANCH;
    operation->condition = kind == X86_BRANCH         ? CONDITION_OTHER
                           : kind == X86_BRANCH_EQUAL ? CONDITION_EQUAL
                                                      : CONDITION_NOT_EQUAL;
  }
}

static bool has_register(const X86Instruction *instruction) {
  return operand_at(instruction, 0)->kind == X86_REGISTER || operand_at(instruction, 1)->kind == X86_REGISTER;
}

static void describe_comparison(const X86Operand *left, const X86Operand *right, Description *description) {
  if (left->kind == X86_REGISTER && right->kind == X86_REGISTER &&
      (is_stack_pointer(left) || is_stack_pointer(right)))
    effect_add(description, EFFECT_COMPARE, left->reg, right->reg, 0);
}

void x86_describe(const X86Instruction *instruction, Description *description) {
  const X86Mnemonic *mnemonic = instruction->mnemonic;
  X86Kind kind = mnemonic ? mnemonic->kind : X86_WRITES_FIRST;
  if ((kind == X86_STRING && has_register(instruction)) || (kind == X86_MULTIPLY && instruction->count > 1))
    kind = X86_WRITES_FIRST;
  else if (mnemonic) description->operation.clobbers = mnemonic->implicit;
  switch (kind) {
  case X86_READS:
  case X86_IMPLICIT:
  case X86_STRING:
  case X86_MULTIPLY: break;
  case X86_WRITES_TWO: overwrite(instruction, 1, description); // fall through
  case X86_WRITES_FIRST: overwrite(instruction, 0, description); break;
  case X86_MOVE: describe_move(instruction, description); break;
  case X86_EXCHANGE: describe_exchange(instruction, description); break;
  case X86_LOAD_ADDRESS: describe_load_address(instruction, description); break;
  case X86_ADD:
  case X86_SUBTRACT: describe_sum(instruction, kind == X86_ADD ? 1 : -1, description); break;
  case X86_INCREMENT:
  case X86_DECREMENT:
  case X86_AND:
  case X86_XOR:
  case X86_IDLE_WITH_ZERO: describe_arithmetic(instruction, kind, description); break;
  case X86_COMPARE:
    describe_comparison(operand_at(instruction, 0), operand_at(instruction, 1), description);
    break;
  case X86_PUSH:
  case X86_POP: describe_stack_move(instruction, kind == X86_PUSH, description); break;
  case X86_PUSH_ALL:
  case X86_POP_ALL:
  case X86_ENTER:
  case X86_LEAVE: describe_frame(instruction, kind, description); break;
  default: describe_flow(instruction, kind, description);
  }
}
