#include "emit/dwarf_escape.h"

enum {
  CFA_UNDEFINED = 0x07,
  CFA_DEF_CFA_EXPRESSION = 0x0f,
  CFA_EXPRESSION = 0x10,
  CFA_VAL_EXPRESSION = 0x16,
  CFA_ADVANCE_LOC = 0x40
};
enum {
  OP_DEREF = 0x06,
  OP_CONSTU = 0x10,
  OP_CONSTS = 0x11,
  OP_MINUS = 0x1c,
  OP_MUL = 0x1e,
  OP_PLUS = 0x22,
  OP_PLUS_UCONST = 0x23,
  OP_BREG0 = 0x70,
  OP_BREGX = 0x92
};

typedef struct {
  uint8_t bytes[40];
  size_t count;
} Code;

static void put(Code *code, unsigned byte) { code->bytes[code->count++] = (uint8_t)byte; }

static void put_unsigned(Code *code, uint32_t value) {
  for (; value >= 0x80; value >>= 7) put(code, value | 0x80);
  put(code, value);
}

static void put_signed(Code *code, int32_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7) put(code, (uint32_t)value | 0x80);
  put(code, (uint32_t)value & 0x7f);
}

static void put_register(Code *code, uint32_t number, int32_t offset) {
  put(code, number < 32 ? OP_BREG0 + number : OP_BREGX);
  if (number >= 32) put_unsigned(code, number);
  put_signed(code, offset);
}

static void put_addition(Code *code, int32_t amount) {
  if (!amount) return;
  put(code, amount > 0 ? OP_PLUS_UCONST : OP_CONSTS);
  if (amount > 0) put_unsigned(code, (uint32_t)amount);
  else put_signed(code, amount), put(code, OP_PLUS);
}

static void put_scaled(Code *code, const Isa *isa, int32_t units) {
  if (!units) return;
  put(code, OP_CONSTS);
  put_signed(code, units);
  put_register(code, isa->dwarf_scale_register, 0);
  put(code, OP_MUL);
  put(code, OP_PLUS);
}

static void write_bytes(Buffer *text, const char *opening, const Code *code) {
  for (size_t i = 0; i < code->count; i++)
    buffer_string(text, i ? "," : opening), buffer_integer(text, code->bytes[i]);
}

static void write_escape(Buffer *text, Code *head, const Code *expression) {
  put(head, (unsigned)expression->count);
  write_bytes(text, ".cfi_escape ", head);
  write_bytes(text, ",", expression);
}

void escape_cfa(Buffer *text, const Isa *isa, const CfaRule *rule) {
  Code expression = {0};
  put_register(&expression, isa->dwarf_numbers[rule->base], rule->indirect ? rule->slot : rule->offset);
  if (rule->indirect) put(&expression, OP_DEREF), put_addition(&expression, rule->offset);
  put_scaled(&expression, isa, rule->scaled);
  write_escape(text, &(Code){{CFA_DEF_CFA_EXPRESSION}, 1}, &expression);
}

// These expressions start with the CFA on the stack.
void escape_place(Buffer *text, const Isa *isa, const Place *place) {
  Code head = {{CFA_EXPRESSION}, 1};
  Code expression = {0};
  put_unsigned(&head, isa->dwarf_numbers[place->reg]);
  if (place->kind == PLACE_AT_REGISTER)
    put_register(&expression, isa->dwarf_numbers[place->base], place->offset);
  else
    put_addition(&expression, place->offset), put_scaled(&expression, isa, place->scaled * PLACE_SCALE_STEP);
  write_escape(text, &head, &expression);
}

void escape_value_below_cfa(Buffer *text, const Isa *isa, uint8_t reg, int32_t distance) {
  Code head = {{CFA_VAL_EXPRESSION}, 1};
  Code expression = {{OP_CONSTU}, 1};
  put_unsigned(&head, isa->dwarf_numbers[reg]);
  put_unsigned(&expression, (uint32_t)distance);
  put(&expression, OP_MINUS);
  write_escape(text, &head, &expression);
}

void escape_lost_inside(Buffer *text, const Isa *isa, uint8_t reg) {
  Code code = {{CFA_ADVANCE_LOC + 1, CFA_UNDEFINED}, 2};
  put_unsigned(&code, isa->dwarf_numbers[reg]);
  write_bytes(text, ".cfi_escape ", &code);
}
