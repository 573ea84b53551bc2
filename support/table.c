#include "support/table.h"

#include "support/memory.h"

#include <stdatomic.h>

static uint64_t mix(uint64_t hash, const char *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

// Words overlap at the end, so that no byte is read singly or past the key.
static uint32_t hash_of(Text key) {
  uint64_t hash = key.length;
  const char *end = text_end(key);
  if (key.length >= 8) {
    for (const char *word = key.start; word + 8 < end; word += 8) hash = mix(hash, word, 8);
    hash = mix(hash, end - 8, 8);
  } else if (key.length >= 4) {
    hash = mix(mix(hash, key.start, 4), end - 4, 4);
  } else {
    for (const char *byte = key.start; byte < end; byte++) hash = hash << 8 | (unsigned char)*byte;
  }
  return (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
}

static TableEntry *probe(const Table *table, Text key, uint32_t hash) {
  for (size_t i = hash;; i++) {
    TableEntry *entry = &table->entries[i & (table->capacity - 1)];
    if (!entry->key || (entry->hash == hash && text_equals((Text){entry->key, entry->length}, key)))
      return entry;
  }
}

static void grow(Table *table) {
  Table larger = {.count = table->count, .capacity = table->capacity ? 4 * table->capacity : 64};
  larger.entries = memory_zeroed(larger.capacity * sizeof *larger.entries);
  for (size_t i = 0; i < table->capacity; i++) {
    const TableEntry *entry = &table->entries[i];
    if (entry->key) *probe(&larger, (Text){entry->key, entry->length}, entry->hash) = *entry;
  }
  free(table->entries);
  *table = larger;
}

void *table_find(const Table *table, Text key) {
  return table->count ? probe(table, key, hash_of(key))->value : NULL;
}

TableEntry *table_enter(Table *table, Text key) {
  if (3 * table->count >= 2 * table->capacity) grow(table);
  uint32_t hash = hash_of(key);
  TableEntry *entry = probe(table, key, hash);
  if (!entry->key) {
    *entry = (TableEntry){key.start ? key.start : "", (uint32_t)key.length, hash, NULL};
    table->count++;
  }
  return entry;
}

void table_free(Table *table) {
  free(table->entries);
  *table = (Table){0};
}

// Threads may race to build the index; the loser drops its copy.
static Table *build_index(NameTable *table) {
  Table *index = memory_zeroed(sizeof *index);
  for (size_t i = 0; i < table->count; i++) {
    const void *row = (const char *)table->rows + i * table->row_size;
    table_enter(index, text_of(*(const char *const *)row))->value = (void *)row;
  }
  Table *winner = NULL;
  if (atomic_compare_exchange_strong(&table->index, &winner, index)) return index;
  table_free(index);
  free(index);
  return winner;
}

const void *name_table_find(NameTable *table, Text name) {
  const Table *index = atomic_load_explicit(&table->index, memory_order_acquire);
  return table_find(index ? index : build_index(table), name);
}
