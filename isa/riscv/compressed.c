// Reads RISC-V's 16-bit encodings as Fields.
#include "isa/riscv/riscv.h"
#include "isa/word_decoder.h"

// The encodings scatter an immediate over bits 12 to 2. Each layout lists the bit of the immediate that each
// of them holds.
enum { NO = -1, LAYOUT_BITS = 11 };
typedef struct {
  bool is_signed;
  int8_t bits[LAYOUT_BITS];
} Layout;

static const Layout small = {true, {5, NO, NO, NO, NO, NO, 4, 3, 2, 1, 0}};
static const Layout upper = {true, {17, NO, NO, NO, NO, NO, 16, 15, 14, 13, 12}};
static const Layout stack_step = {true, {9, NO, NO, NO, NO, NO, 4, 6, 8, 7, 5}};
static const Layout stack_address = {false, {5, 4, 9, 8, 7, 6, 2, 3, NO, NO, NO}};
static const Layout jump = {true, {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5}};
static const Layout branch = {true, {8, 4, 3, NO, NO, NO, 7, 6, 2, 1, 5}};
static const Layout byte_access = {false, {NO, NO, NO, NO, NO, NO, 0, 1, NO, NO, NO}};

// For 4 and for 8 bytes.
static const Layout access[] = {{false, {5, 4, 3, NO, NO, NO, 2, 6, NO, NO, NO}},
                                {false, {5, 4, 3, NO, NO, NO, 7, 6, NO, NO, NO}}};
static const Layout stack_load[] = {{false, {5, NO, NO, NO, NO, NO, 4, 3, 2, 7, 6}},
                                    {false, {5, NO, NO, NO, NO, NO, 4, 3, 8, 7, 6}}};
static const Layout stack_store[] = {{false, {5, 4, 3, 2, 7, 6, NO, NO, NO, NO, NO}},
                                     {false, {5, 4, 3, 8, 7, 6, NO, NO, NO, NO, NO}}};

static int64_t gather(uint32_t word, const Layout *layout) {
  int64_t value = 0;
  for (unsigned i = 0; i < LAYOUT_BITS; i++) {
    if (layout->bits[i] == NO || !(word >> (12 - i) & 1)) continue;
    int64_t weight = (int64_t)1 << layout->bits[i];
    value += i == 0 && layout->is_signed ? -weight : weight;
  }
  return value;
}

static uint8_t full_register(uint32_t word, unsigned low) { return (uint8_t)word_field(word, low + 4, low); }
static uint8_t short_register(uint32_t word, unsigned low) {
  return (uint8_t)(S0 + word_field(word, low + 2, low));
}

static const Fields unknown = {.action = ACTION_UNKNOWN};

static Fields read_access(uint32_t word, uint8_t word_size) {
  unsigned kind = word_field(word, 14, 13);
  bool stores = word >> 15, on_stack = word & 2, is_float = kind == 1 || (kind == 3 && word_size == 4);
  bool is_wide = kind == 1 || (kind == 3 && word_size == 8);
  uint8_t data = on_stack ? full_register(word, stores ? 2 : 7) : short_register(word, 2);
  const Layout *layouts = !on_stack ? access : stores ? stack_store : stack_load;
  Fields fields = {stores ? ACTION_STORE : ACTION_LOAD, .rs1 = on_stack ? SP : short_register(word, 7),
                   .size = is_wide ? 8 : 4, .immediate = gather(word, &layouts[is_wide])};
  *(stores ? &fields.rs2 : &fields.rd) = (uint8_t)(data + (is_float ? F0 : 0));
  return fields;
}

// Zcb's bytes and halfwords.
static Fields read_narrow_access(uint32_t word) {
  unsigned kind = word_field(word, 12, 10);
  if (kind < 2) return (Fields){ACTION_WRITE, .rd = short_register(word, 2)};
  if (kind > 3) return unknown;
  return (Fields){ACTION_STORE, .rs1 = short_register(word, 7), .rs2 = short_register(word, 2),
                  .size = (uint8_t)(kind - 1), .immediate = gather(word, &byte_access)};
}

static Fields read_first_quadrant(uint32_t word, uint8_t word_size) {
  if (word == 0) return (Fields){.action = ACTION_UNIMP};
  if (word >> 13 == 4) return read_narrow_access(word);
  if (word >> 13) return read_access(word, word_size);
  int64_t offset = gather(word, &stack_address);
  return offset ? (Fields){ACTION_ADDI, short_register(word, 2), SP, .immediate = offset} : unknown;
}

static Fields read_second_quadrant(uint32_t word, uint8_t word_size) {
  uint8_t rd = full_register(word, 7), short_rd = short_register(word, 7);
  switch (word >> 13) {
  case 0:
    if (rd == ZERO) return (Fields){.action = ACTION_NOP};
    return (Fields){ACTION_ADDI, rd, rd, .immediate = gather(word, &small)};
  case 1:
    if (word_size == 4) return (Fields){ACTION_JAL, RA, .immediate = gather(word, &jump)};
    return (Fields){ACTION_ADDIW, rd, rd, .immediate = gather(word, &small)};
  case 2: return (Fields){ACTION_ADDI, rd, .immediate = gather(word, &small)};
  case 3:
    if (rd == SP) return (Fields){ACTION_ADDI, SP, SP, .immediate = gather(word, &stack_step)};
    if (!gather(word, &upper)) return (Fields){.action = ACTION_NONE}; // c.sspush and its like
    return (Fields){ACTION_ADDI, rd, .immediate = gather(word, &upper)};
  case 4:
    if ((word & 0x1c60) == 0x1c40)
      return (Fields){ACTION_MUL, short_rd, short_rd, .rs2 = short_register(word, 2)};
    if ((word & 0x1c60) != 0x0c00) return (Fields){ACTION_WRITE, .rd = short_rd};
    return (Fields){ACTION_SUB, short_rd, short_rd, .rs2 = short_register(word, 2)};
  case 5: return (Fields){ACTION_JAL, .immediate = gather(word, &jump)};
  case 6: return (Fields){ACTION_BEQ, .rs1 = short_rd, .immediate = gather(word, &branch)};
  default: return (Fields){ACTION_BNE, .rs1 = short_rd, .immediate = gather(word, &branch)};
  }
}

static uint8_t s_register(uint32_t word, unsigned low) {
  unsigned rank = word_field(word, low + 2, low);
  return (uint8_t)(rank < 2 ? S0 + rank : S2 + rank - 2);
}

static Fields read_push_or_pop(uint32_t word, uint8_t word_size) {
  static const uint8_t actions[] = {ACTION_PUSH, ACTION_POP, ACTION_POP_RETURN, ACTION_POP_RETURN};
  unsigned list = word_field(word, 7, 4), kind = word_field(word, 10, 9);
  if (word_field(word, 12, 10) == 0)
    return (Fields){ACTION_JALR, .rd = word_field(word, 9, 2) < 32 ? ZERO : RA};
  if ((word & 0x1c60) == 0x0c20)
    return (Fields){ACTION_WRITE_PAIR, s_register(word, 7), .rs1 = s_register(word, 2)};
  if ((word & 0x1c60) == 0x0c60) return (Fields){ACTION_WRITE_PAIR, A0, .rs1 = A1};
  if ((word & 0x1900) != 0x1800 || list < 4) return unknown;
  unsigned count = list == 15 ? 12 : list - 4;
  unsigned size = ((count + 1) * word_size + 15) & ~15U;
  return (Fields){actions[kind], kind == 2 ? A0 : ZERO, (uint8_t)count,
                  .immediate = size + 16 * word_field(word, 3, 2)};
}

static Fields read_third_quadrant(uint32_t word, uint8_t word_size, Mode mode) {
  uint8_t rd = full_register(word, 7), rs2 = full_register(word, 2);
  bool variant = word >> 12 & 1;
  if (word >> 13 == 0 && !gather(word, &small)) return (Fields){ACTION_WRITE, .rd = rd};
  if (word >> 13 == 0) return (Fields){ACTION_SLLI, rd, rd, .immediate = gather(word, &small) & 63};
  if (word >> 13 == 5 && (mode & MODE_PUSH_POP)) return read_push_or_pop(word, word_size);
  if (word >> 13 != 4) return read_access(word, word_size);
  if (rs2 != ZERO) return (Fields){ACTION_ADD, rd, variant ? rd : ZERO, .rs2 = rs2};
  if (rd != ZERO) return (Fields){ACTION_JALR, variant ? RA : ZERO, .rs1 = rd};
  return variant ? (Fields){.action = ACTION_EBREAK} : unknown;
}

Fields riscv_read_compressed(uint32_t word, uint8_t word_size, Mode mode) {
  if ((word & 3) == 0) return read_first_quadrant(word, word_size);
  if ((word & 3) == 1) return read_second_quadrant(word, word_size);
  return read_third_quadrant(word, word_size, mode);
}
