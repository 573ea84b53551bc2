// A hash table from text to a pointer. It does not copy its keys. A zeroed Table is an empty one.
#ifndef SUPPORT_TABLE_H
#define SUPPORT_TABLE_H

#include "support/text.h"

#include <stdint.h>

typedef struct {
  const char *key;
  uint32_t length, hash;
  void *value;
} TableEntry;

typedef struct {
  TableEntry *entries;
  size_t count, capacity;
} Table;

// NULL where the key is absent.
void *table_find(const Table *table, Text key);

// Finds the key's entry, or adds one with no value. The caller may point `key` at a lasting copy.
TableEntry *table_enter(Table *table, Text key);

void table_free(Table *table);

// A fixed array of structs, each opening with a `const char *` name, that is indexed at its first use.
// Any thread may look up in it.
typedef struct {
  const void *rows;
  size_t count, row_size;
  Table *_Atomic index;
} NameTable;

#define NAME_TABLE(array)                                                                                    \
  { (array), sizeof(array) / sizeof((array)[0]), sizeof((array)[0]), NULL }

const void *name_table_find(NameTable *table, Text name);

#endif
