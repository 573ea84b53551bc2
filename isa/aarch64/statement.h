// What the files of the AArch64 reader share.
#ifndef ISA_AARCH64_STATEMENT_H
#define ISA_AARCH64_STATEMENT_H

#include "isa/aarch64/aarch64.h"

// Register.family
enum { FAMILY_GENERAL, FAMILY_ZERO, FAMILY_FLOAT, FAMILY_VECTOR, FAMILY_SCALABLE, FAMILY_PREDICATE };

// Operand.keyword
enum { KEYWORD_LSL = 1, KEYWORD_WHOLE_EXTEND, KEYWORD_MUL, KEYWORD_VL, KEYWORD_OTHER };

// Operation.form
enum { FORM_PLAIN, FORM_PARKS_LINK, FORM_RECALLS_LINK };

// The unit of EFFECT_SCALE is VG, the number of 64-bit granules in an SVE vector. So these are bytes.
enum { VECTOR_UNITS = 8, PREDICATE_UNITS = 1 };

typedef struct {
  const Target *target;
  OperandParser *parser;
  Text mnemonic;     // in lower case, without `suffix`
  Text suffix;       // from the dot on: a branch's condition, or in Apple's syntax the lanes (`ld1.4s`)
  Text arguments;    // as written
  int variant;       // from the mnemonic's row
  Operands operands; // for the readers that ask; any of the first four that is absent is opaque
  Description *description;
} Statement;

typedef void Reader(Statement *statement);

// flow.c
Reader aarch64_read_branch, aarch64_read_direct, aarch64_read_indirect, aarch64_read_return,
    aarch64_read_trap, aarch64_read_system_call, aarch64_read_hint, aarch64_read_signing,
    aarch64_read_explicit_signing;

// arithmetic.c
Reader aarch64_read_other, aarch64_read_move, aarch64_read_wide_move, aarch64_read_insertion, aarch64_read_or,
    aarch64_read_and, aarch64_read_shift, aarch64_read_product, aarch64_read_sum, aarch64_read_comparison,
    aarch64_read_scaled_sum, aarch64_read_count, aarch64_read_scaled_step;

// transfer.c
Reader aarch64_read_load, aarch64_read_store, aarch64_read_structure_load, aarch64_read_structure_store,
    aarch64_read_other_transfer;

// For aarch64_read_other_transfer: the operands that it writes.
enum { WRITES_FIRST = 1, WRITES_SECOND = 2 };

// For aarch64_read_load and aarch64_read_store: the bytes moved for each register, if not all of it.
enum { WHOLE_REGISTER = 0 };

// Takes the label that ends the arguments as the target or literal.
void aarch64_take_target(Statement *statement);

void aarch64_clobber_operand(Statement *statement, const Operand *operand);

NameMeaning aarch64_classify_name(Text name, Mode mode);
void aarch64_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                      Description *description);
void aarch64_refine(InstructionList *list);
bool aarch64_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                    Instruction *instruction);

// Spells a word that Capstone 4 does not know, or an instruction that writes the same registers. False, and
// an empty line, where it is not even of a known group.
enum { MAX_SPELLING = 64 };
bool aarch64_spell_extension(uint32_t word, char line[MAX_SPELLING]);

// Whether it is all 64 bits of x0 to x30 or sp.
static inline bool is_pointer(const Operand *operand) {
  return operand_is_register(operand) && operand->base.family == FAMILY_GENERAL && operand->base.size == 8;
}

#endif
