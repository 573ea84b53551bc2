// Which bits of a word are left out of the decoder's cache key: an immediate, and the sources of a result
// that the analysis does not follow. It only saves time: any word may be its own shape.
#ifndef ISA_AARCH64_SHAPE_H
#define ISA_AARCH64_SHAPE_H

#include "isa/word_decoder.h"

typedef enum {
  FIELD_NONE,
  FIELD_UNSIGNED,
  FIELD_SIGNED,
  FIELD_DISTANCE, // in instructions, to a target or literal
} FieldKind;

// A class of instructions. Its shape has the `cleared` bits clear, but for those of `filler`.
typedef struct {
  uint32_t mask, value, cleared, filler;
  uint8_t high, low, kind; // of the immediate
} WordClass;

enum {
  RN = 0x3e0,
  RA = 0x7c00,
  RM = 0x1f0000,
  SHIFT = 0x7c00,
  SHIFT_BY_ONE = 0x400,
  IMMEDIATE_12 = 0x3ffc00
};

#define WHOLE(mask, value)                                                                                   \
  { mask, value, 0, 0, 0, 0, FIELD_NONE }
#define WITHOUT(mask, value, ignored)                                                                        \
  { mask, value, ignored, 0, 0, 0, FIELD_NONE }
#define WITH(mask, value, high, low, kind)                                                                   \
  { mask, value, (2U << (high)) - (1U << (low)), 0, high, low, kind }

// In each list the first class that matches counts, and the last matches any word.
static const WordClass immediate_classes[] = {
    WITH(0x9fc00000, 0x91000000, 21, 10, FIELD_UNSIGNED), // add, sub
    WITH(0x7fe00000, 0x52800000, 20, 5, FIELD_UNSIGNED),  // movz, unshifted
    WITH(0x7f800000, 0x72800000, 20, 5, FIELD_UNSIGNED),  // movk
    WITHOUT(0x9f800000, 0x11000000, RN | IMMEDIATE_12),   // add, sub of 32 bits
    WITHOUT(0x1f000000, 0x10000000, 0x60ffffe0),          // adr, adrp
    WHOLE(0x7f8003e0, 0x320003e0),                        // mov of a bit pattern
    WHOLE(0xff800000, 0x92000000),                        // and, which may align
    WHOLE(0xff800000, 0xd3000000),                        // ubfm, which may be lsl
    WITHOUT(0x1f800000, 0x12000000, RN | RM),             // other logic
    WITHOUT(0x1f800000, 0x13000000, RN | RM | SHIFT),     // other bit fields
    WHOLE(0, 0),
};

static const WordClass branch_classes[] = {
    WITH(0x7c000000, 0x14000000, 25, 0, FIELD_DISTANCE), // b, bl
    WITH(0xff000000, 0x54000000, 23, 5, FIELD_DISTANCE), // b.COND
    WITH(0x7e000000, 0x34000000, 23, 5, FIELD_DISTANCE), // cbz, cbnz
    WITH(0x7e000000, 0x36000000, 18, 5, FIELD_DISTANCE), // tbz, tbnz
    WHOLE(0, 0),
};

static const WordClass transfer_classes[] = {
    WITHOUT(0xbbc00000, 0x39400000, RN | IMMEDIATE_12),   // ldr of 1 or 2 bytes
    WITHOUT(0xfbc00000, 0xb9400000, RN | IMMEDIATE_12),   // and of 4
    WITH(0x3b000000, 0x39000000, 21, 10, FIELD_UNSIGNED), // ldr, str
    WITH(0x3b200000, 0x38000000, 20, 12, FIELD_SIGNED),   // ldur, stur, and with writeback
    WITH(0x3a000000, 0x28000000, 21, 15, FIELD_SIGNED),   // ldp, stp
    WITH(0x3b000000, 0x18000000, 23, 5, FIELD_DISTANCE),  // ldr of a literal
    WITHOUT(0xbbe00c00, 0x38600800, RN | RM),             // with an index: ldr of 1 or 2 bytes
    WITHOUT(0xfbe00c00, 0xb8600800, RN | RM),             // and of 4
    WHOLE(0x3b20fc00, 0x38206800),                        // with a plain index
    WITHOUT(0x3b200c00, 0x38200800, RN | RM),             // with a shifted or extended one
    WHOLE(0, 0),
};

static const WordClass sum_and_logic_classes[] = {
    WHOLE(0xffe0fc00, 0xaa000000),                           // mov, orr
    WHOLE(0xffffffe0, 0x2a1f03e0),                           // mov of wzr
    WITHOUT(0x3f20001f, 0x2b00001f, RN | RM | SHIFT),        // cmp, cmn, in the form that cannot name sp
    WHOLE(0x9fe0fc00, 0x8b000000),                           // add, sub
    WHOLE(0x9f206000, 0x8b206000),                           // in the form that can name sp
    WITHOUT(0x1f200000, 0x0b200000, RN | RM),                // with a narrower term
    {0, 0, RN | RM | SHIFT, SHIFT_BY_ONE, 0, 0, FIELD_NONE}, // the rest become `x0, x0, lsl #1`
};

static const WordClass other_register_classes[] = {
    WHOLE(0xffe0fc00, 0x9b007c00),                     // mul
    WITHOUT(0x1f400000, 0x1b000000, RN | RM | RA),     // other products
    WITHOUT(0x1fe00000, 0x1a800000, RN | RM | 0xf000), // csel and its kin
    WITHOUT(0x1fe00000, 0x1a400000, RN | RM | 0xf00f), // ccmp, ccmn
    WITHOUT(0x5fe00000, 0x1ac00000, RN | RM),          // division, shifts by a register
    WHOLE(0, 0),
};

static const WordClass vector_classes[] = {
    WHOLE(0xbfe0fc00, 0x0ea01c00),            // mov, orr
    WITHOUT(0x9f200400, 0x0e200400, RN | RM), // two sources of the result's size
    WITHOUT(0x9f200c00, 0x0e200000, RN | RM), // and of another
    WITHOUT(0x9f200400, 0x0e000000, RN | RM), // permutations
    WITHOUT(0x9f200c00, 0x0e200800, RN),      // one source
    WITHOUT(0x9f000000, 0x0f000000, RN),      // with an element or an immediate
    WHOLE(0, 0),
};

static const WordClass float_classes[] = {
    WITHOUT(0x5f000000, 0x1f000000, RN | RM | RA), // fmadd and its kin
    WITHOUT(0x5f200800, 0x1e200800, RN | RM),      // two sources
    WITHOUT(0x5f203c00, 0x1e202000, RN | RM),      // fcmp
    WHOLE(0, 0),
};

static const WordClass no_classes[] = {WHOLE(0, 0)};

static inline const WordClass *word_class(uint32_t word) {
  // By bits 28 to 25.
  static const WordClass *const groups[16] = {
      no_classes,        no_classes,
      no_classes,        no_classes,
      transfer_classes,  sum_and_logic_classes,
      transfer_classes,  vector_classes,
      immediate_classes, immediate_classes,
      branch_classes,    branch_classes,
      transfer_classes,  other_register_classes,
      transfer_classes,  float_classes,
  };
  const WordClass *found = groups[word_field(word, 28, 25)];
  while ((word & found->mask) != found->value) found++;
  return found;
}

#endif
