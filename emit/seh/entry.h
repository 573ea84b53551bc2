// Entries in the function table, for any ISA: as `.seh_proc` ranges, or as data where directives fall short.
#ifndef EMIT_SEH_ENTRY_H
#define EMIT_SEH_ENTRY_H

#include "emit/seh/handler.h"

typedef struct {
  Splicer *splicer;
  const Procedure *procedure;
  const Handler *handler; // with a routine, directives can make only one entry
  size_t end;             // the procedure's, or later to take in padding
  size_t labelled;        // one past the last instruction that has a label
  char prefix[48];        // of the labels of tables written as data
} EntryWriter;

// Call one of these first. Each takes the handler's directives in hand.
void entries_start_directives(EntryWriter *writer);
void entries_start_data(EntryWriter *writer);

void entry_open(const EntryWriter *writer, size_t index);
void entry_close(const EntryWriter *writer, size_t index);

// Labels in the code are `LABEL_CODE` and an instruction's index; the others number unwind records.
typedef enum { LABEL_CODE = 'c', LABEL_RECORD = 'r', LABEL_PRIMARY = 'p' } LabelKind;
void buffer_label(Buffer *buffer, const EntryWriter *writer, LabelKind kind, size_t number);

// Call it in order; an instruction gets one label however often it is named.
void entry_label_code(EntryWriter *writer, size_t index);

// The tables go into one buffer: first the entries, then the records, of which a handler's comes last.
Buffer *tables_start_entries(const EntryWriter *writer);
void tables_start_records(const EntryWriter *writer, Buffer *output);
void tables_finish(const EntryWriter *writer, Buffer *output);

#endif
