// Splits an encoding into a shape, which many instructions share, and an immediate. Fields that cannot matter
// to the analysis are left out of both. It only saves time: any encoding may be its own shape.
#ifndef ISA_ARM_SHAPE_H
#define ISA_ARM_SHAPE_H

#include "isa/arm/arm.h"
#include "isa/word_decoder.h"

// A 32-bit Thumb instruction has its first halfword in the upper half.
typedef struct {
  uint32_t bits;  // a valid encoding, with a blank immediate
  int32_t value;  // of the immediate
  uint32_t least; // its lowest bit; 0 where there is none
} Shape;

static inline Shape shape_without(uint32_t bits, uint32_t ignored) { return (Shape){bits & ~ignored, 0, 0}; }

static inline Shape shape_with(uint32_t bits, uint32_t field, int32_t value) {
  return (Shape){bits & ~field, value, field & -field};
}

// For an offset whose sign is a bit of its own.
static inline Shape shape_with_offset(uint32_t bits, uint32_t field, uint32_t magnitude, unsigned up_bit) {
  return shape_with(bits, field, bits >> up_bit & 1 ? (int32_t)magnitude : -(int32_t)magnitude);
}

// Both encodings have the same floating-point instructions.
static inline Shape vfp_shape(uint32_t bits) {
  if ((bits & 0x0f200e00) == 0x0d000a00)
    return shape_with_offset(bits, 0xff, 4 * (bits & 0xff), 23); // vldr, vstr
  if ((bits & 0x0f000e10) != 0x0e000a00) return shape_without(bits, 0);
  bool has_one_source = (bits & 0x00b00000) == 0x00b00000;
  return shape_without(bits, has_one_source ? 0x2f : 0xf00af);
}

static inline Shape arm_immediate_shape(uint32_t bits) {
  if ((bits & 0x01b00000) == 0x01000000) // movw, movt
    return shape_with(bits, 0x000f0fff, (int32_t)(word_field(bits, 19, 16) << 12 | (bits & 0xfff)));
  if (word_field(bits, 15, 12) == ARM_PC || word_field(bits, 19, 16) == ARM_PC) return shape_without(bits, 0);
  return shape_with(bits, 0xfff, arm_rotate(bits & 0xff, 2 * word_field(bits, 11, 8)));
}

// The sources become `r0, r0, lsl #1`, which the analysis does not follow.
static inline Shape shape_without_sources(uint32_t bits) { return shape_without(bits | 0x80, 0xf0f7f); }

static inline Shape arm_register_shape(uint32_t bits) {
  if ((bits & 0x010000f0) == 0x90) return shape_without(bits, 0xf0f); // multiplication
  if ((bits & 0x00400090) == 0x00400090 && bits & 0x60)               // ldrh, ldrd and their kin
    return shape_with_offset(bits, 0xf0f, word_field(bits, 11, 8) << 4 | (bits & 0xf), 23);
  bool is_data_processing = (bits & 0x90) != 0x90 && (bits & 0x01900000) != 0x01000000;
  if (!is_data_processing) return shape_without(bits, 0);
  enum { SUB = 2, RSB = 3, ADD = 4, CMP = 10, MOV = 13, BIC = 14 };
  uint32_t opcode = word_field(bits, 24, 21);
  bool is_shifted = bits & 0xff0;
  if (opcode == MOV) return bits & 0x70 ? shape_without(bits | 0xa0, 0xf5f) : shape_without(bits, 0);
  if (opcode == BIC) return shape_without(bits, 0xfff);
  bool names_stack = word_field(bits, 19, 16) == ARM_SP || (bits & 0xf) == ARM_SP;
  bool is_followed = opcode == ADD || opcode == SUB || opcode == RSB || (opcode == CMP && names_stack);
  return is_followed && !is_shifted ? shape_without(bits, 0) : shape_without_sources(bits);
}

static inline Shape arm_indexed_shape(uint32_t bits) {
  bool is_plain_transfer = (bits & 0x01200010) == 0x01000000; // with no write-back
  bool is_byte_load = (bits & 0x00500000) == 0x00500000;
  return is_plain_transfer && (is_byte_load || bits & 0xfe0) ? shape_without_sources(bits)
                                                             : shape_without(bits, 0);
}

static inline Shape arm_shape(uint32_t bits) {
  uint32_t group = word_field(bits, 27, 25);
  if (group == 5) return shape_with(bits, 0xffffff, 4 * word_signed_field(bits, 23, 0)); // b, bl, blx
  if (word_field(bits, 31, 28) > WHEN_ALWAYS) return shape_without(bits, 0);
  switch (group) {
  case 0: return arm_register_shape(bits);
  case 1: return arm_immediate_shape(bits);
  case 2: return shape_with_offset(bits, 0xfff, bits & 0xfff, 23); // ldr, str
  case 3: return arm_indexed_shape(bits);
  default: return vfp_shape(bits);
  }
}

static inline Shape narrow_shape(uint32_t bits) {
  // By the top five bits. A field with no unit is ignored.
  static const struct {
    uint16_t field;
    uint8_t unit;
  } fields[32] = {
      [0x01] = {0x7f8, 0}, [0x02] = {0x7f8, 0}, // lsrs, asrs
      [0x04] = {0x0ff, 1}, [0x05] = {0x7ff, 0}, [0x06] = {0x0ff, 1},
      [0x07] = {0x0ff, 1}, // movs, cmp, adds, subs
      [0x09] = {0x0ff, 4}, // ldr of a literal
      [0x0c] = {0x7c0, 4}, [0x0d] = {0x7c0, 4}, [0x0e] = {0x7c0, 1},
      [0x0f] = {0x7f8, 0},                                           // str, ldr, strb, ldrb
      [0x10] = {0x7c0, 2}, [0x11] = {0x7f8, 0},                      // strh, ldrh
      [0x12] = {0x0ff, 4}, [0x13] = {0x0ff, 4}, [0x15] = {0x0ff, 4}, // str, ldr, add with sp
  };
  if (bits >> 12 == 0xd) return shape_with(bits, 0xff, 2 * word_signed_field(bits, 7, 0));    // b<condition>
  if (bits >> 11 == 0x1c) return shape_with(bits, 0x7ff, 2 * word_signed_field(bits, 10, 0)); // b
  if ((bits & 0xf500) == 0xb100)                                                              // cbz, cbnz
    return shape_with(bits, 0x2f8, (int32_t)(word_field(bits, 9, 9) << 6 | word_field(bits, 7, 3) << 1));
  uint32_t field = fields[bits >> 11].field;
  uint32_t unit = fields[bits >> 11].unit;
  if (!unit) return shape_without(bits, field);
  return shape_with(bits, field, (int32_t)(unit * (bits & field) >> __builtin_ctz(field)));
}

static inline Shape wide_branch_shape(uint32_t bits) {
  uint32_t sign = word_field(bits, 26, 26);
  uint32_t first = word_field(bits, 13, 13);
  uint32_t second = word_field(bits, 11, 11);
  uint32_t low = word_field(bits, 10, 0) << 1;
  if (bits & 0x5000) { // b, bl, blx
    uint32_t high = sign << 2 | (first == sign) << 1 | (second == sign);
    return shape_with(bits, bits & 0x1000 ? 0x03ff07ff : 0x03ff07fe,
                      word_signed_field(high << 22 | word_field(bits, 25, 16) << 12 | low, 24, 0));
  }
  if (word_field(bits, 25, 22) >= WHEN_ALWAYS) return shape_without(bits, 0);
  uint32_t high = sign << 2 | second << 1 | first;
  return shape_with(bits, 0x003f07ff,
                    word_signed_field(high << 18 | word_field(bits, 21, 16) << 12 | low, 20, 0));
}

static inline Shape wide_immediate_shape(uint32_t bits) {
  static const uint32_t repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
  uint32_t twelve = word_field(bits, 26, 26) << 11 | word_field(bits, 14, 12) << 8 | (bits & 0xff);
  if ((bits & 0x03700000) == 0x02400000) // movw, movt
    return shape_with(bits, 0x040f70ff, (int32_t)(word_field(bits, 19, 16) << 12 | twelve));
  if ((bits & 0x03000000) == 0x03000000) return shape_without(bits, 0);        // bit fields, saturation
  if (bits & 0x02000000) return shape_with(bits, 0x040070ff, (int32_t)twelve); // addw, subw
  uint32_t value = twelve < 0x400 ? (twelve & 0xff) * repeats[twelve >> 8]
                                  : (0x80 | (twelve & 0x7f)) << (32 - (twelve >> 7));
  return shape_with(bits, 0x040070ff, (int32_t)value);
}

static inline Shape wide_transfer_shape(uint32_t bits) {
  if ((bits & 0x01100000) == 0x01000000) return shape_without(bits, 0); // vld1, vst1 and their kin
  if (bits & 0x00800000) return shape_with(bits, 0xfff, (int32_t)(bits & 0xfff));
  if (bits & 0x800 && word_field(bits, 19, 16) != ARM_PC)
    return shape_with_offset(bits, 0xff, bits & 0xff, 9);
  return shape_without(bits, 0);
}

static inline Shape wide_shape(uint32_t bits) {
  if (bits >> 27 == 0x1e) return bits & 0x8000 ? wide_branch_shape(bits) : wide_immediate_shape(bits);
  if (bits >> 25 == 0x7c) return wide_transfer_shape(bits);
  if (bits >> 26 == 0x3b) return vfp_shape(bits);
  if (bits >> 24 == 0xfb) return shape_without(bits, 0xf000f); // multiplication, division
  if ((bits & 0xfe400000) == 0xe8400000 && bits & 0x01200000)  // ldrd, strd
    return shape_with_offset(bits, 0xff, 4 * (bits & 0xff), 23);
  bool is_shifted = bits >> 25 == 0x75 && bits & 0x70f0 && word_field(bits, 19, 16) != ARM_PC;
  return is_shifted ? shape_without(bits | 0x40, 0x70bf) : shape_without(bits, 0);
}

#endif
