// Decoding for ISAs whose instructions fit in a word. Capstone spells the bytes as text and Isa.describe
// reads that, so each ISA says what an instruction does once. A cache keeps this off the hot path.
#ifndef ISA_WORD_DECODER_H
#define ISA_WORD_DECODER_H

#include "isa/isa.h"

// The cache's entry for a key, which is the ISA's to choose: the instruction's bits, with any field that it
// passes as Instruction.operand cleared, and its mode. Where `operation` is NULL the caller fills it in.
typedef struct {
  uint64_t key;
  const Operation *operation;
  int32_t operand;
} CachedWord;

CachedWord *word_cache_entry(Decoder *decoder, uint64_t key);

typedef struct {
  Text mnemonic, arguments; // valid until the next call
} Disassembly;

// Spells one instruction as if at address 0; false where Capstone does not know it.
// The architecture and mode are Capstone's `cs_arch` and `cs_mode`.
bool word_disassemble(Decoder *decoder, int architecture, int mode, const uint8_t *bytes, size_t size,
                      Disassembly *disassembly);

// Reads `size` bytes, at most 8, as one number.
static inline uint64_t word_read(const uint8_t *bytes, size_t size, bool big_endian) {
  uint64_t word = 0;
  memcpy(&word, bytes, sizeof word);
  unsigned unused = 64 - 8 * (unsigned)size;
  return big_endian ? __builtin_bswap64(word) >> unused : word << unused >> unused;
}

// Bits `high` down to `low` of a word, as they are or with the sign extended.
static inline uint32_t word_field(uint64_t word, unsigned high, unsigned low) {
  return (uint32_t)(word << (63 - high) >> (63 - high + low));
}

static inline int32_t word_signed_field(uint64_t word, unsigned high, unsigned low) {
  return (int32_t)((int64_t)(word << (63 - high)) >> (63 - high + low));
}

// For Isa.free_cache.
void word_cache_free(void *cache);

#endif
