// What each RISC-V instruction does, however it was spelled.
#include "isa/riscv/riscv.h"

enum { SYSTEM_CLONE = 220, SYSTEM_CLONE3 = 435 };

// x0 reads as a constant and ignores writes, and so does NO_REGISTER.
static uint8_t followed(uint8_t reg) { return reg == ZERO ? NO_REGISTER : reg; }

static void add(const Fields *fields, Description *description) {
  uint8_t rd = followed(fields->rd);
  if (fields->rs2 == ZERO) effect_set(description, rd, followed(fields->rs1), 0);
  else if (fields->rs1 == ZERO) effect_set(description, rd, fields->rs2, 0);
  else effect_combine(description, EFFECT_ADD, rd, fields->rs1, fields->rs2);
}

static void compute(EffectKind kind, const Fields *fields, Description *description) {
  uint8_t rd = followed(fields->rd);
  if (fields->rs1 != ZERO) effect_add(description, kind, rd, fields->rs1, fields->immediate);
  else if (kind == EFFECT_OR) effect_set(description, rd, NO_REGISTER, fields->immediate);
  else effect_clobber(description, rd);
}

// Only a constant is sure to survive the cut to 32 bits, and only a constant survives EFFECT_OR.
static void add_to_word(const Fields *fields, Description *description) {
  if (fields->rd == ZERO) return;
  effect_set(description, fields->rd, followed(fields->rs1), fields->immediate);
  effect_add(description, EFFECT_OR, fields->rd, fields->rd, 0);
}

// x0 serves to hold the product.
static void shift_and_add(const Fields *fields, Description *description) {
  effect_add(description, EFFECT_SHIFT, ZERO, fields->rs1, fields->size);
  effect_combine(description, EFFECT_ADD, followed(fields->rd), ZERO, followed(fields->rs2));
  effect_clobber(description, ZERO);
}

static void branch(Condition condition, const Fields *fields, Description *description) {
  description->operation.flow = FLOW_BRANCH;
  description->operation.condition = (uint8_t)condition;
  if ((fields->rs1 == SP || fields->rs2 == SP) && fields->rs1 != ZERO && fields->rs2 != ZERO)
    effect_add(description, EFFECT_COMPARE, fields->rs1, fields->rs2, 0);
  if (condition == CONDITION_EQUAL && fields->rs1 == fields->rs2) description->operation.flow = FLOW_JUMP;
}

static void call(uint8_t link, Description *description) {
  Operation *operation = &description->operation;
  operation->flow = FLOW_CALL;
  if (link == RA) return;
  operation->form = FORM_SIDE_CALL;
  operation->flags |= OPERATION_PRESERVING;
  operation->clobbers |= RISCV_SCRATCH;
  effect_clobber(description, link);
}

static void jump(const Fields *fields, Description *description) {
  effect_clobber(description, followed(fields->rs1));
  if (fields->rd == ZERO) description->operation.flow = FLOW_JUMP;
  else call(fields->rd, description);
}

static void jump_through_register(const Fields *fields, Description *description) {
  if (fields->rd != ZERO) {
    call(fields->rd, description);
    return;
  }
  description->operation.flow = fields->rs1 == RA ? FLOW_RETURN : FLOW_INDIRECT;
  description->operation.via = fields->rs1;
}

static void system_call(Description *description) {
  effect_add(description, EFFECT_NEW_STACK, A7, NO_REGISTER, SYSTEM_CLONE);
  effect_add(description, EFFECT_NEW_STACK, A7, NO_REGISTER, SYSTEM_CLONE3);
  description->operation.clobbers |= REGISTER_RANGE(A0, A1);
}

static void stop(uint16_t flags, Description *description) {
  description->operation.flow = FLOW_TRAP;
  description->operation.flags |= OPERATION_PADDING | flags;
}

// The registers of a block of saves, by rank: ra, s0, s1, s2 and so on.
static uint8_t ranked_register(unsigned rank) {
  return (uint8_t)(rank == 0 ? RA : rank <= 2 ? S0 + rank - 1 : S2 + rank - 3);
}

unsigned riscv_saved_count(RegisterSet registers) {
  unsigned count = 12;
  while (count && !registers_have(registers, ranked_register(count))) count--;
  return count;
}

// Builds or removes a frame that opens with ra and `count` s registers. `ra_highest` gives their order.
static void move_block(bool restores, unsigned count, bool ra_highest, int64_t frame_size, uint8_t word_size,
                       Description *description) {
  if (!restores) effect_set(description, SP, SP, -frame_size);
  for (unsigned rank = 0; rank <= count; rank++) {
    int64_t offset = frame_size - (int64_t)word_size * (1 + (ra_highest ? rank : count - rank));
    (restores ? effect_load : effect_store)(description, ranked_register(rank), SP, offset, word_size);
  }
  if (restores) effect_set(description, SP, SP, frame_size);
}

static void push_or_pop(const Fields *fields, uint8_t word_size, Description *description) {
  move_block(fields->action != ACTION_PUSH, fields->rs1, false, fields->immediate, word_size, description);
  effect_clobber(description, followed(fields->rd));
  if (fields->action == ACTION_POP_RETURN) jump_through_register(&(Fields){.rs1 = RA}, description);
}

void riscv_act_as_millicode(bool restores, unsigned count, uint8_t word_size, Mode mode,
                            Description *description) {
  int64_t frame_size = mode & MODE_EMBEDDED ? 12 : ((count + 1) * word_size + 15) & ~15U;
  move_block(restores, count, true, frame_size, word_size, description);
  description->operation.clobbers |= REGISTER_RANGE(T0, T1);
  if (restores) jump_through_register(&(Fields){.rs1 = RA}, description);
}

void riscv_act(const Fields *fields, uint8_t word_size, Description *description) {
  Operation *operation = &description->operation;
  uint8_t rd = followed(fields->rd), rs1 = followed(fields->rs1), rs2 = followed(fields->rs2);
  switch ((Action)fields->action) {
  case ACTION_NONE: break;
  case ACTION_NOP: operation->flags |= OPERATION_PADDING; break;
  case ACTION_WRITE: effect_clobber(description, rd); break;
  case ACTION_WRITE_PAIR:
    effect_clobber(description, rd);
    effect_clobber(description, rs1);
    break;
  case ACTION_UNKNOWN:
    operation->flags |= OPERATION_IMPLAUSIBLE;
    operation->clobbers |= RISCV_SCRATCH & REGISTER_BIT(fields->rd);
    break;
  case ACTION_ADDI: effect_set(description, rd, rs1, fields->immediate); break;
  case ACTION_ADDIW: add_to_word(fields, description); break;
  case ACTION_ORI: compute(EFFECT_OR, fields, description); break;
  case ACTION_SLLI: compute(EFFECT_SHIFT, fields, description); break;
  case ACTION_LOAD: effect_load(description, rd, fields->rs1, fields->immediate, fields->size); break;
  case ACTION_STORE: effect_store(description, rs2, fields->rs1, fields->immediate, fields->size); break;
  case ACTION_ADD: add(fields, description); break;
  case ACTION_SUB:
    if (fields->rs1 == ZERO) effect_clobber(description, rd);
    else if (fields->rs2 == ZERO) effect_set(description, rd, rs1, 0);
    else effect_combine(description, EFFECT_SUBTRACT, rd, fields->rs1, fields->rs2);
    break;
  case ACTION_MUL: effect_combine(description, EFFECT_MULTIPLY, rd, fields->rs1, fields->rs2); break;
  case ACTION_SHIFT_ADD: shift_and_add(fields, description); break;
  case ACTION_SET_BIT:
    compute(EFFECT_OR,
            &(Fields){.rd = fields->rd, fields->rs1, .immediate = (int64_t)((uint64_t)1 << fields->size)},
            description);
    break;
  case ACTION_VECTOR_LENGTH:
    effect_set(description, rd, NO_REGISTER, 0);
    effect_add(description, EFFECT_SCALE, rd, fields->rd, 1);
    break;
  case ACTION_BEQ: branch(CONDITION_EQUAL, fields, description); break;
  case ACTION_BNE: branch(CONDITION_NOT_EQUAL, fields, description); break;
  case ACTION_BRANCH: branch(CONDITION_OTHER, fields, description); break;
  case ACTION_JAL: jump(fields, description); break;
  case ACTION_JALR: jump_through_register(fields, description); break;
  case ACTION_ECALL: system_call(description); break;
  case ACTION_EBREAK: stop(OPERATION_RESUMES, description); break;
  case ACTION_UNIMP: stop(OPERATION_IMPLAUSIBLE, description); break;
  case ACTION_TRAP_RETURN: operation->flow = FLOW_RETURN; break;
  case ACTION_PUSH:
  case ACTION_POP:
  case ACTION_POP_RETURN: push_or_pop(fields, word_size, description); break;
  }
}
