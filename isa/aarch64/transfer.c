// AArch64's loads and stores.
#include "isa/aarch64/statement.h"

enum { WORD = 8 };

// Where an instruction reads or writes, once any pre-index has been applied.
typedef struct {
  bool known;
  uint8_t base, index;
  int64_t offset, units;
} Address;

// The lane of `{v0.s}[1]` is in brackets too.
static const Operand *memory_operand(const Statement *statement) {
  for (size_t i = 0; i < statement->operands.count; i++)
    if ((statement->operands.items[i].flags & (OPERAND_MEMORY | OPERAND_LIST)) == OPERAND_MEMORY)
      return &statement->operands.items[i];
  return NULL;
}

static bool has_pointer_base(const Operand *memory) {
  return memory && memory->base.size == WORD && memory->base.family == FAMILY_GENERAL;
}

static void advance(Statement *statement, uint8_t base, const Operand *amount) {
  if (is_pointer(amount)) effect_combine(statement->description, EFFECT_ADD, base, base, amount->base.number);
  else if (operand_is_absolute(amount)) effect_set(statement->description, base, base, amount->constant);
  else effect_add(statement->description, EFFECT_FORGET, base, NO_REGISTER, 0);
}

// Applies a pre-index. SVE's `[sp, #1, mul vl]` counts in registers, which is a frame's slot just for the
// `ldr` and `str` of a whole vector.
static Address begin_access(Statement *statement, const Operand *memory) {
  if (!has_pointer_base(memory)) return (Address){0};
  Address address = {.known = true, .base = memory->base.number, .index = NO_REGISTER};
  if (memory->flags & OPERAND_WRITEBACK) {
    advance(statement, address.base, memory);
    return address;
  }
  address.known = operand_is_absolute(memory) && memory->constant == (int32_t)memory->constant;
  if (!address.known) return address;
  if (memory->index.size) {
    address.known = !memory->keyword && memory->index.size == WORD;
    address.index = memory->index.number;
  } else if (statement->operands.items[0].base.family == FAMILY_SCALABLE) {
    address.units = memory->constant * VECTOR_UNITS;
  } else {
    address.known = !memory->keyword;
    address.offset = memory->constant;
  }
  return address;
}

// Applies a post-index.
static void end_access(Statement *statement, const Operand *memory) {
  if (has_pointer_base(memory) && memory + 1 < statement->operands.items + statement->operands.count)
    advance(statement, memory->base.number, memory + 1);
}

static void move_bytes(Statement *statement, EffectKind kind, uint8_t reg, const Address *address,
                       int position, int size) {
  Description *description = statement->description;
  if (!address->known) {
    if (kind == EFFECT_LOAD) effect_clobber(description, reg);
    return;
  }
  if (address->units) effect_add(description, EFFECT_SCALE, address->base, address->base, address->units);
  Effect *effect = effect_add(description, kind, reg, address->base, address->offset + position);
  effect->other = address->index;
  effect->size = (uint8_t)size;
  if (address->units) effect_add(description, EFFECT_SCALE, address->base, address->base, -address->units);
}

// The register takes up `size` bytes from `position` on. Only a whole word of it is a value that we follow.
static void transfer(Statement *statement, EffectKind kind, Register reg, const Address *address,
                     int position, int size) {
  if (size < WORD) {
    if (kind == EFFECT_LOAD) effect_clobber(statement->description, reg.number);
    else move_bytes(statement, kind, NO_REGISTER, address, position, size);
    return;
  }
  bool low_half_last = size > WORD && reg.family == FAMILY_FLOAT && statement->target->big_endian;
  if (size > WORD && kind == EFFECT_STORE)
    move_bytes(statement, kind, NO_REGISTER, address, position + (low_half_last ? 0 : WORD), WORD);
  move_bytes(statement, kind, reg.number, address, position + (low_half_last ? WORD : 0), WORD);
}

static void transfer_registers(Statement *statement, EffectKind kind, const Operand *memory) {
  Address address = begin_access(statement, memory);
  const Operand *first = statement->operands.items;
  int count = memory == first + 2 ? 2 : 1;
  // Both of a pair are read through the old base, even where the first replaces it.
  bool backward = kind == EFFECT_LOAD && first->base.number == address.base;
  for (int step = 0; step < count; step++) {
    int i = backward ? count - 1 - step : step;
    int size = statement->variant == WHOLE_REGISTER ? first[i].base.size : statement->variant;
    if (operand_is_register(&first[i])) transfer(statement, kind, first[i].base, &address, i * size, size);
  }
  end_access(statement, memory);
}

// `ldr x0, =value`, and `ldr x0, label`.
static void load_literal(Statement *statement) {
  const Operand *result = &statement->operands.items[0], *source = result + 1;
  if ((source->flags & OPERAND_POOLED) && !statement->variant) {
    aarch64_read_move(statement);
    return;
  }
  aarch64_clobber_operand(statement, result);
  if (!operand_is_register(result) || (source->flags & OPERAND_POOLED)) return;
  statement->description->operation.literal_size =
      statement->variant ? (uint8_t)statement->variant : result->base.size;
  aarch64_take_target(statement);
}

// `ldr x30, [x18, #-8]!` gives the return address again, from a copy that no overflow can reach.
static bool pops_shadow_stack(const Operand *result, const Operand *memory) {
  return is_pointer(result) && result->base.number == AARCH64_LR && memory == result + 1 &&
         memory->base.number == AARCH64_X18 && (memory->flags & OPERAND_WRITEBACK);
}

void aarch64_read_load(Statement *statement) {
  const Operand *memory = memory_operand(statement);
  if (memory && pops_shadow_stack(statement->operands.items, memory)) begin_access(statement, memory);
  else if (memory) transfer_registers(statement, EFFECT_LOAD, memory);
  else if (text_contains(statement->arguments, "[")) aarch64_read_other(statement);
  else load_literal(statement);
}

void aarch64_read_store(Statement *statement) {
  const Operand *memory = memory_operand(statement);
  if (memory && statement->operands.items[0].base.family != FAMILY_PREDICATE)
    transfer_registers(statement, EFFECT_STORE, memory);
}

// The bytes from one register of a list to the next, or 0 unless the low half of each lies in one piece.
static int list_stride(const Statement *statement) {
  Text arguments = statement->arguments;
  const char *dot = memchr(arguments.start, '.', arguments.length);
  Text rest = dot ? text_between(dot, text_end(arguments)) : statement->suffix;
  char room[sizeof ".16b"];
  Text lanes =
      text_fold(statement->suffix.length ? statement->suffix : text_take_word(&rest), room, sizeof room);
  if (text_is(lanes, ".d")) return text_contains(arguments, "[0]") ? WORD : 0;
  if (statement->variant != 1) return 0;
  if (text_is(lanes, ".1d")) return WORD;
  if (text_is(lanes, ".2d")) return 2 * WORD;
  if (statement->target->big_endian) return 0;
  if (text_is(lanes, ".8b") || text_is(lanes, ".4h") || text_is(lanes, ".2s")) return WORD;
  return text_is(lanes, ".16b") || text_is(lanes, ".8h") || text_is(lanes, ".4s") ? 2 * WORD : 0;
}

// Hand-written code saves d8 to d15 four at a time. The variant is how many registers are interleaved.
static void transfer_list(Statement *statement, EffectKind kind) {
  const Operand *memory = memory_operand(statement);
  RegisterSet list = statement->operands.items[0].list;
  int stride = list_stride(statement), position = 0;
  // A list that wraps round from v31 to v0 is not in the order of its numbers.
  bool ordered = list && !((list + (list & -list)) & list);
  Address address = begin_access(statement, memory);
  if (!stride || !ordered) address.known = false;
  REGISTERS_EACH (number, list) {
    transfer(statement, kind, (Register){(uint8_t)number, 2 * WORD, FAMILY_VECTOR}, &address, position,
             stride);
    position += stride;
  }
  end_access(statement, memory);
}

void aarch64_read_structure_load(Statement *statement) { transfer_list(statement, EFFECT_LOAD); }
void aarch64_read_structure_store(Statement *statement) { transfer_list(statement, EFFECT_STORE); }

// Atomic, narrow, predicated and tag transfers, none of which saves or restores a register.
void aarch64_read_other_transfer(Statement *statement) {
  const Operand *memory = memory_operand(statement);
  if (statement->variant & WRITES_FIRST) aarch64_clobber_operand(statement, &statement->operands.items[0]);
  if (statement->variant & WRITES_SECOND) aarch64_clobber_operand(statement, &statement->operands.items[1]);
  begin_access(statement, memory);
  end_access(statement, memory);
}
