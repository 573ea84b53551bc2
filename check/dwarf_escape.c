// Decodes the bytes of `.cfi_escape`: call frame instructions, and the expressions inside them.
#include "check/dwarf.h"

static uint8_t take_byte(ByteStream *bytes) {
  if (bytes->next < bytes->end) return *bytes->next++;
  bytes->overrun = true;
  return 0;
}

// Numbers past 35 bits are no frame's, and count as an overrun.
static int64_t take_leb128(ByteStream *bytes, bool is_signed) {
  int64_t value = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    uint8_t byte = take_byte(bytes);
    value |= (int64_t)(byte & 0x7f) << shift;
    if (!(byte & 0x80)) return is_signed && (byte & 0x40) ? value - ((int64_t)1 << (shift + 7)) : value;
  }
  bytes->overrun = true;
  return 0;
}

static int64_t take_fixed(ByteStream *bytes, int size, bool is_signed, bool big_endian) {
  int64_t value = 0, range = (int64_t)1 << (8 * size);
  for (int i = 0; i < size; i++) value |= (int64_t)take_byte(bytes) << (8 * (big_endian ? size - 1 - i : i));
  return is_signed && value >= range / 2 ? value - range : value;
}

enum {
  OP_DEREF = 0x06,
  OP_CONST1U = 0x08,
  OP_CONST4S = 0x0d,
  OP_CONSTU = 0x10,
  OP_CONSTS = 0x11,
  OP_DUP = 0x12,
  OP_DROP = 0x13,
  OP_MINUS = 0x1c,
  OP_MUL = 0x1e,
  OP_PLUS = 0x22,
  OP_PLUS_UCONST = 0x23,
  OP_LIT0 = 0x30,
  OP_BREG0 = 0x70,
  OP_BREGX = 0x92,
  OP_NOP = 0x96,
  OP_NUMBERED = 32, // the opcodes in each of the two ranges above
};

static const Formula unreadable = {.base = FORMULA_UNREADABLE};

static Formula constant(int64_t value) { return formula_plus(formula_at(FORMULA_CONSTANT, 0), value); }
static bool is_constant(Formula formula) { return formula.base == FORMULA_CONSTANT && !formula.loads; }

static Formula register_plus(const Isa *isa, int64_t number, int64_t offset) {
  if (number && number == isa->dwarf_scale_register)
    return formula_plus((Formula){.base = FORMULA_CONSTANT, .scaled = 1}, offset);
  uint8_t reg = dwarf_register(isa, number);
  return reg == NO_REGISTER ? unreadable : formula_plus(formula_at(reg, 0), offset);
}

// left + right * factor, where that is still a formula.
static Formula add_multiple(Formula left, Formula right, int64_t factor) {
  if (!is_constant(right) || (left.loads && right.scaled)) return unreadable;
  if (__builtin_add_overflow(left.scaled, right.scaled * factor, &left.scaled)) return unreadable;
  return formula_plus(left, right.offsets[0] * factor);
}

static Formula combine(uint8_t opcode, Formula left, Formula right) {
  if (opcode == OP_MINUS) return add_multiple(left, right, -1);
  if (opcode == OP_PLUS)
    return is_constant(left) ? add_multiple(right, left, 1) : add_multiple(left, right, 1);
  if (!is_constant(left) || !is_constant(right) || (left.scaled && right.scaled)) return unreadable;
  return left.scaled ? add_multiple(constant(0), left, right.offsets[0])
                     : add_multiple(constant(0), right, left.offsets[0]);
}

// The value that an operation with no inputs pushes.
static Formula take_term(uint8_t opcode, ByteStream *bytes, const Target *target) {
  if (opcode >= OP_LIT0 && opcode < OP_LIT0 + OP_NUMBERED) return constant(opcode - OP_LIT0);
  if (opcode >= OP_CONST1U && opcode <= OP_CONST4S)
    return constant(take_fixed(bytes, 1 << ((opcode - OP_CONST1U) / 2), opcode & 1, target->big_endian));
  if (opcode == OP_CONSTU || opcode == OP_CONSTS) return constant(take_leb128(bytes, opcode == OP_CONSTS));
  if (opcode != OP_BREGX && (opcode < OP_BREG0 || opcode >= OP_BREG0 + OP_NUMBERED)) return unreadable;
  int64_t number = opcode == OP_BREGX ? take_leb128(bytes, false) : opcode - OP_BREG0;
  return register_plus(target->isa, number, take_leb128(bytes, true));
}

typedef struct {
  Formula items[8];
  size_t count;
} Stack;

static Formula pop(Stack *stack) { return stack->count ? stack->items[--stack->count] : unreadable; }

static Formula operate(uint8_t opcode, Stack *stack, ByteStream *bytes, const Target *target) {
  switch (opcode) {
  case OP_DEREF: return formula_load(pop(stack));
  case OP_DUP: return stack->count ? stack->items[stack->count - 1] : unreadable;
  case OP_PLUS_UCONST: return formula_plus(pop(stack), take_leb128(bytes, false));
  case OP_MINUS:
  case OP_MUL:
  case OP_PLUS: {
    Formula right = pop(stack);
    return combine(opcode, pop(stack), right);
  }
  default: return take_term(opcode, bytes, target);
  }
}

static Formula take_expression(ByteStream *outer, const Target *target, bool starts_with_cfa) {
  int64_t length = take_leb128(outer, false);
  if (length > outer->end - outer->next) {
    outer->overrun = true;
    return unreadable;
  }
  ByteStream bytes = {.next = outer->next, .end = outer->next + length};
  outer->next = bytes.end;
  Stack stack = {.items = {formula_at(FORMULA_CFA, 0)}, .count = starts_with_cfa};
  while (bytes.next < bytes.end) {
    uint8_t opcode = take_byte(&bytes);
    if (opcode == OP_DROP) pop(&stack);
    if (opcode == OP_DROP || opcode == OP_NOP) continue;
    Formula result = operate(opcode, &stack, &bytes, target);
    if (result.base == FORMULA_UNREADABLE || stack.count == COUNT_OF(stack.items)) return unreadable;
    stack.items[stack.count++] = result;
  }
  return bytes.overrun ? unreadable : pop(&stack);
}

// Operands: r a register, o a second one, u bytes, f and s unsigned and signed multiples of the data
// alignment, e an expression, c one that starts with the CFA on its stack.
static const struct {
  CfaOpcode opcode;
  const char *operands;
} encodings[] = {
    [0x00] = {CFA_NOP, ""},
    [0x05] = {CFA_OFFSET, "rf"},
    [0x06] = {CFA_RESTORE, "r"},
    [0x07] = {CFA_UNDEFINED, "r"},
    [0x08] = {CFA_SAME_VALUE, "r"},
    [0x09] = {CFA_REGISTER, "ro"},
    [0x0a] = {CFA_REMEMBER_STATE, ""},
    [0x0b] = {CFA_RESTORE_STATE, ""},
    [0x0c] = {CFA_DEFINE, "ru"},
    [0x0d] = {CFA_DEFINE_REGISTER, "r"},
    [0x0e] = {CFA_DEFINE_OFFSET, "u"},
    [0x0f] = {CFA_DEFINE_EXPRESSION, "e"},
    [0x10] = {CFA_EXPRESSION, "rc"},
    [0x11] = {CFA_OFFSET, "rs"},
    [0x12] = {CFA_DEFINE, "rs"},
    [0x13] = {CFA_DEFINE_OFFSET, "s"},
    [0x14] = {CFA_VALUE_OFFSET, "rf"},
    [0x15] = {CFA_VALUE_OFFSET, "rs"},
    [0x16] = {CFA_VALUE_EXPRESSION, "rc"},
    [0x2d] = {CFA_NEGATE_SIGNING, ""},
    [0x2e] = {CFA_NOP, "u"}, // the size of the arguments
    [0x41] = {CFA_ADVANCE_ONE, ""},
};

static void take_operand(char kind, ByteStream *bytes, const Target *target, CfaStep *step) {
  const Isa *isa = target->isa;
  switch (kind) {
  case 'r': step->reg = dwarf_register(isa, take_leb128(bytes, false)); break;
  case 'o': step->other = dwarf_register(isa, take_leb128(bytes, false)); break;
  case 'u': step->offset = take_leb128(bytes, false); break;
  case 'f':
  case 's': step->offset = take_leb128(bytes, kind == 's') * dwarf_data_alignment(isa); break;
  default: step->expression = take_expression(bytes, target, kind == 'c');
  }
}

CfaStep dwarf_decode_step(ByteStream *bytes, const Target *target) {
  enum { SHORT_OFFSET = 0x80, SHORT_RESTORE = 0xc0, SHORT_REGISTER = 0x3f };
  uint8_t opcode = take_byte(bytes);
  CfaStep step = {.opcode = CFA_UNREADABLE};
  const char *operands = "";
  if (opcode >= SHORT_OFFSET) {
    step.opcode = opcode >= SHORT_RESTORE ? CFA_RESTORE : CFA_OFFSET;
    step.reg = dwarf_register(target->isa, opcode & SHORT_REGISTER);
    if (step.opcode == CFA_OFFSET) operands = "f";
  } else if (opcode < COUNT_OF(encodings) && encodings[opcode].operands) {
    step.opcode = encodings[opcode].opcode;
    operands = encodings[opcode].operands;
  }
  for (; *operands; operands++) take_operand(*operands, bytes, target, &step);
  if (bytes->overrun) step.opcode = CFA_UNREADABLE;
  return step;
}
