#include "isa/word_decoder.h"

#include <capstone/capstone.h>

enum { FIRST_CACHE_BITS = 8 };

typedef struct {
  CachedWord *words;
  size_t count;
  unsigned bits;
  csh handle;
  int mode;
  cs_insn *spelling;
} WordCache;

static CachedWord *probe(CachedWord *words, unsigned bits, uint64_t key) {
  for (size_t i = key * 0x9e3779b97f4a7c15U >> (64 - bits);; i++) {
    CachedWord *word = &words[i & (((size_t)1 << bits) - 1)];
    if (!word->operation || word->key == key) return word;
  }
}

static void grow(WordCache *cache) {
  unsigned bits = cache->words ? cache->bits + 2 : FIRST_CACHE_BITS;
  CachedWord *words = memory_zeroed(sizeof *words << bits);
  for (size_t i = 0; cache->words && i < (size_t)1 << cache->bits; i++)
    if (cache->words[i].operation) *probe(words, bits, cache->words[i].key) = cache->words[i];
  free(cache->words);
  cache->words = words;
  cache->bits = bits;
}

static WordCache *cache_of(Decoder *decoder) {
  if (!decoder->cache) {
    decoder->cache = memory_zeroed(sizeof(WordCache));
    grow(decoder->cache);
  }
  return decoder->cache;
}

CachedWord *word_cache_entry(Decoder *decoder, uint64_t key) {
  WordCache *cache = cache_of(decoder);
  CachedWord *word = probe(cache->words, cache->bits, key);
  if (word->operation) return word;
  if (2 * ++cache->count > (size_t)1 << cache->bits) {
    grow(cache);
    word = probe(cache->words, cache->bits, key);
  }
  word->key = key;
  return word;
}

bool word_disassemble(Decoder *decoder, int architecture, int mode, const uint8_t *bytes, size_t size,
                      Disassembly *disassembly) {
  WordCache *cache = cache_of(decoder);
  if (!cache->spelling) {
    if (cs_open((cs_arch)architecture, (cs_mode)mode, &cache->handle) != CS_ERR_OK) return false;
    cache->spelling = cs_malloc(cache->handle);
  } else if (mode != cache->mode) {
    cs_option(cache->handle, CS_OPT_MODE, (size_t)mode);
  }
  cache->mode = mode;
  uint64_t address = 0;
  if (!cs_disasm_iter(cache->handle, &bytes, &size, &address, cache->spelling)) return false;
  *disassembly = (Disassembly){text_of(cache->spelling->mnemonic), text_of(cache->spelling->op_str)};
  return true;
}

void word_cache_free(void *opaque) {
  WordCache *cache = opaque;
  if (cache->spelling) {
    cs_free(cache->spelling, 1);
    cs_close(&cache->handle);
  }
  free(cache->words);
  free(cache);
}
