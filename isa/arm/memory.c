// Loads and stores, of one register, a pair or a block.
#include "isa/arm/arm.h"

// Where an instruction's memory lies, and what becomes of its base register.
typedef struct {
  uint8_t base;  // NO_REGISTER where the address is beyond us
  uint8_t index; // added to the base, or NO_REGISTER
  int64_t offset;
  uint8_t stepped;    // the register that is written back, or NO_REGISTER
  uint8_t step_index; // added to it, or NO_REGISTER
  bool step_known;
  int64_t step;
} Address;

static bool is_plain_sum(const Operand *operand) {
  return operand_is_absolute(operand) && !operand->keyword && !(operand->flags & OPERAND_NEGATED);
}

// Reads `[base, offset]`, `[base, offset]!` or `[base], step`, which starts at operand `position`.
static Address read_address(const Statement *statement, size_t position) {
  const Operand *memory = arm_operand(statement, position), *after = arm_operand(statement, position + 1);
  uint8_t base = memory->flags & OPERAND_MEMORY ? arm_followed(memory->base) : NO_REGISTER;
  Address address = {.base = is_plain_sum(memory) ? base : NO_REGISTER,
                     .index = arm_followed(memory->index),
                     .offset = arm_wrap(memory->constant),
                     .stepped = NO_REGISTER};
  if (memory->flags & OPERAND_WRITEBACK) {
    address.stepped = base;
    address.step_known = is_plain_sum(memory);
    address.step_index = address.index;
    address.step = address.offset;
  } else if (position + 1 < statement->operands.count) {
    address.stepped = base;
    address.step_known = is_plain_sum(after) && position + 2 == statement->operands.count;
    address.step_index = arm_followed(after->base);
    address.step = arm_wrap(after->constant);
  }
  return address;
}

static void write_back(Description *description, const Address *address) {
  uint8_t reg = address->stepped;
  if (reg == NO_REGISTER) return;
  if (!address->step_known) effect_clobber(description, reg);
  else if (address->step_index == NO_REGISTER) effect_set(description, reg, reg, address->step);
  else effect_combine(description, EFFECT_ADD, reg, reg, address->step_index);
}

void arm_write_back(const Statement *statement, size_t position) {
  Address address = read_address(statement, position);
  write_back(statement->description, &address);
}

// `reg` is NO_REGISTER for bytes that are no whole register of ours.
static void store(Description *description, const Address *address, int64_t skip, uint8_t reg, uint8_t size) {
  if (address->base == NO_REGISTER) return;
  if (reg == ARM_PC) reg = NO_REGISTER;
  effect_store(description, reg, address->base, address->offset + skip, size)->other = address->index;
}

static void load(Description *description, const Address *address, int64_t skip, uint8_t reg, uint8_t size) {
  if (address->base == NO_REGISTER) effect_clobber(description, reg);
  else effect_load(description, reg, address->base, address->offset + skip, size)->other = address->index;
}

// Registers in the order of their addresses.
typedef struct {
  uint8_t registers[32];
  size_t count;
  uint8_t size; // of each
} Sequence;

static Sequence sequence_of(RegisterSet registers, uint8_t size) {
  Sequence sequence = {.size = size};
  REGISTERS_EACH (reg, registers)
    if (sequence.count < COUNT_OF(sequence.registers)) sequence.registers[sequence.count++] = (uint8_t)reg;
  return sequence;
}

// A register that the address uses is loaded last, as the effects happen in order.
static void load_sequence(Description *description, const Address *address, const Sequence *sequence) {
  for (int late = 0; late < 2; late++)
    for (size_t i = 0; i < sequence->count; i++) {
      uint8_t reg = sequence->registers[i];
      if (late == (reg == address->base || reg == address->index))
        load(description, address, (int64_t)i * sequence->size, reg, sequence->size);
    }
}

// Loading pc from the stack or the frame is a return; from anywhere else, a jump.
static void jump_to_loaded(Description *description, const Address *address, bool restores_stack) {
  Operation *operation = &description->operation;
  bool returns = restores_stack || address->stepped == ARM_SP;
  operation->flow = returns ? FLOW_RETURN : FLOW_INDIRECT;
  operation->via = address->base == NO_REGISTER ? NO_REGISTER : ARM_PC;
  if (!returns && address->base == NO_REGISTER) operation->form = FORM_WORD_TABLE;
}

static void transfer(const Statement *statement, Address *address, const Sequence *sequence) {
  Description *description = statement->description;
  if (statement->mnemonic->traits & TRAIT_LOADS) {
    RegisterSet loaded = 0;
    for (size_t i = 0; i < sequence->count; i++) loaded |= REGISTER_BIT(sequence->registers[i]);
    if (registers_have(loaded, address->stepped)) address->stepped = NO_REGISTER;
    if (address->stepped != NO_REGISTER && registers_have(loaded, address->step_index))
      address->step_known = false;
    load_sequence(description, address, sequence);
    if (registers_have(loaded, ARM_PC)) jump_to_loaded(description, address, registers_have(loaded, ARM_SP));
  } else {
    for (size_t i = 0; i < sequence->count; i++)
      store(description, address, (int64_t)i * sequence->size, sequence->registers[i], sequence->size);
  }
  write_back(description, address);
}

// Moves `size` bytes to or from parts of the registers in `storage`.
static void transfer_parts(const Statement *statement, const Address *address, RegisterSet storage,
                           int64_t size) {
  Description *description = statement->description;
  if (statement->mnemonic->traits & TRAIT_LOADS) description->operation.clobbers |= storage;
  else store(description, address, 0, NO_REGISTER, (uint8_t)(size < UINT8_MAX ? size : UINT8_MAX));
  write_back(description, address);
}

// Covers `ldr r0, =value`, `ldr r0, label` and `ldr r0, [pc, #8]`.
static void note_literal(const Statement *statement, const Operand *source, uint8_t size) {
  Description *description = statement->description;
  if (source->flags & OPERAND_MEMORY) {
    if (source->base.number != ARM_PC || source->index.size || !operand_is_absolute(source)) return;
    description->operation.flags |= OPERATION_RELATIVE;
    description->operand = arm_wrap(source->constant + (uint64_t)arm_pc_bias(statement->thumb));
  } else if (source->symbol && !source->subtracted && !(source->flags & OPERAND_POOLED)) {
    description->symbol = source->symbol;
    description->operand = arm_wrap(source->constant);
  } else {
    return;
  }
  description->operation.literal_size = size;
}

void arm_describe_transfer(Statement *statement) {
  const Operand *first = arm_operand(statement, 0), *second = arm_operand(statement, 1);
  if (!operand_is_register(first)) return;
  Register reg = first->base;
  uint8_t size = statement->mnemonic->detail ? statement->mnemonic->detail : reg.size;
  bool pair = size == 8 && reg.family == FAMILY_CORE;
  size_t position = pair && operand_is_register(second) ? 2 : 1;
  const Operand *source = arm_operand(statement, position);
  if ((source->flags & OPERAND_POOLED) && operand_is_number(source) && size == 4 &&
      arm_followed(reg) != NO_REGISTER) {
    effect_set(statement->description, reg.number, NO_REGISTER, arm_wrap(source->constant));
    return;
  }

  Address address = read_address(statement, position);
  if (statement->mnemonic->traits & TRAIT_LOADS && position + 1 == statement->operands.count)
    note_literal(statement, source, size);
  if (pair) {
    uint8_t partner = position == 2 ? second->base.number : (uint8_t)(reg.number + 1);
    transfer(statement, &address, &(Sequence){{reg.number, partner}, 2, 4});
  } else if (size == reg.size && (reg.family == FAMILY_CORE || reg.family == FAMILY_DOUBLE)) {
    transfer(statement, &address, &(Sequence){{reg.number}, 1, size});
  } else {
    transfer_parts(statement, &address, arm_operand_storage(first), size);
  }
}

static Address block_address(const Statement *statement, int64_t size) {
  uint8_t traits = statement->mnemonic->traits;
  const Operand *base = arm_operand(statement, 0);
  bool descends = traits & TRAIT_DESCENDS, steps_first = traits & TRAIT_STEPS_FIRST;
  Address address = {.base = traits & TRAIT_ON_STACK ? ARM_SP : arm_followed(base->base),
                     .index = NO_REGISTER,
                     .offset = (descends ? -size : 0) + (descends == steps_first ? 0 : 4),
                     .step_index = NO_REGISTER,
                     .step_known = true,
                     .step = descends ? -size : size};
  address.stepped =
      (traits & TRAIT_ON_STACK) || (base->flags & OPERAND_WRITEBACK) ? address.base : NO_REGISTER;
  return address;
}

static int64_t list_size(const Operand *list) {
  return (int64_t)__builtin_popcountll(list->list) * list->base.size;
}

void arm_describe_block(Statement *statement) {
  uint8_t traits = statement->mnemonic->traits;
  const Operand *list = arm_operand(statement, traits & TRAIT_ON_STACK ? 0 : 1);
  if (!list->list) {
    statement->description->operation.flags |= OPERATION_UNKNOWABLE;
    return;
  }
  int64_t size = list_size(list);
  Address address = block_address(statement, size + (traits & TRAIT_SPARE_WORD ? 4 : 0));
  RegisterSet storage = arm_operand_storage(list);
  uint8_t each = list->base.family == FAMILY_CORE ? 4 : 8;
  Sequence sequence = sequence_of(storage, each);
  // A list of s registers may cover only half of a d register.
  if ((int64_t)sequence.count * each == size) transfer(statement, &address, &sequence);
  else transfer_parts(statement, &address, storage, size);
}

// Parses the arguments without the alignment in `[r0:128]`, and tells whether the list names whole registers.
static bool parse_structure(Statement *statement) {
  Text text = statement->arguments;
  const char *brace = memchr(text.start, '}', text.length);
  const char *colon = memchr(text.start, ':', text.length);
  const char *bracket = colon ? memchr(colon, ']', (size_t)(text_end(text) - colon)) : NULL;
  char *plain = memory_zeroed(text.length + 1);
  size_t head = bracket ? (size_t)(colon - text.start) : text.length;
  size_t tail = bracket ? (size_t)(text_end(text) - bracket) : 0;
  memcpy(plain, text.start, head);
  memcpy(plain + head, text_end(text) - tail, tail);
  parse_operands(statement->parser, (Text){plain, head + tail}, 0, &statement->operands);
  free(plain);
  return !text_contains(text_between(text.start, brace ? brace : text.start), "[");
}

// vld1 and vst1 of whole registers are block transfers. The others shuffle lanes, in ways we do not follow.
void arm_describe_structure(Statement *statement) {
  bool whole = parse_structure(statement);
  RegisterSet storage = arm_operand_storage(arm_operand(statement, 0));
  Sequence sequence = sequence_of(storage, 8);
  int64_t size = whole ? (int64_t)sequence.count * 8 : 1;
  Address address = read_address(statement, 1);
  if (arm_operand(statement, 1)->flags & OPERAND_WRITEBACK) {
    address.step_known = whole;
    address.step = size;
  }
  bool interleaved = statement->mnemonic->detail > 1;
  if (whole && !interleaved) transfer(statement, &address, &sequence);
  else transfer_parts(statement, &address, storage, size);
}

void arm_describe_store_exclusive(Statement *statement) {
  Address address = read_address(statement, statement->operands.count - 1);
  store(statement->description, &address, 0, NO_REGISTER, statement->operands.count > 3 ? 8 : 4);
  statement->description->operation.clobbers |= arm_operand_storage(arm_operand(statement, 0));
}
