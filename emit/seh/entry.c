#include "emit/seh/entry.h"

static size_t function_number(const Procedure *procedure) {
  return (size_t)(procedure->function - procedure->program->functions.items);
}

static Buffer *splice_boundary(const EntryWriter *writer, size_t index) {
  if (index < writer->procedure->end) return splice_at(writer->splicer, index);
  return splice_after_previous(writer->splicer, writer->end);
}

// Opens `.section NAME`, leaving it to the caller to add to the name and to close it.
static void open_section_name(Buffer *output, const char *start, Text rest) {
  buffer_string(output, ".section \"");
  buffer_string(output, start);
  buffer_append(output, rest);
}

// The tables of code that the linker may discard must go with it: by name in MinGW, by association in MSVC.
// Other tables get sections of their own, as GNU as objects to any flags for the ones that it makes.
static void switch_to_table(const EntryWriter *writer, Buffer *output, const char *table) {
  const Section *section = writer->procedure->function->section;
  Text key = section->comdat;
  text_take_field(&key);
  const char *dollar = memchr(section->name.start, '$', section->name.length);
  bool by_name = section->link_once || (key.length && dollar);
  size_t number = function_number(writer->procedure);

  if (by_name) {
    open_section_name(output, table, dollar ? text_between(dollar, text_end(section->name)) : text_of("$"));
    if (!dollar) buffer_append(output, section->name);
    if (number != section->first_function) buffer_format(output, "$%zu", number - section->first_function);
    buffer_string(output, "\",\"dr\"; .linkonce discard");
  } else {
    open_section_name(output, table, text_of("$cfinject\",\"dr\""));
    if (key.length) buffer_format(output, ",associative,%.*s", TEXT_FORMAT(text_trim(key)));
  }
  buffer_string(output, "; .p2align 2");
}

static void switch_to_code(const EntryWriter *writer, Buffer *output) {
  const Section *section = writer->procedure->function->section;
  open_section_name(output, "", section->name);
  buffer_string(output, "\"");
  if (section->comdat.length) buffer_format(output, ",\"xr\",%.*s", TEXT_FORMAT(section->comdat));
  else if (section->subsection) buffer_format(output, ",%lld", (long long)section->subsection);
}

void entries_start_directives(EntryWriter *writer) {
  const Handler *handler = writer->handler;
  if (handler->directive) {
    splice_remove(writer->splicer, handler->directive);
  } else if (handler->data) {
    // Without a routine this is only a change of section, which need not stand inside an entry.
    splice_remove(writer->splicer, handler->data);
    buffer_string(splice_before_item(writer->splicer, handler->data), ".section .xdata$cfinject,\"dr\"");
  }
}

void entries_start_data(EntryWriter *writer) {
  const Procedure *procedure = writer->procedure;
  if (writer->handler->directive) splice_remove(writer->splicer, writer->handler->directive);
  if (writer->handler->data) splice_remove(writer->splicer, writer->handler->data);

  // The file may hold the labels of an earlier run. Each set of them has one that is just its prefix.
  for (size_t attempt = 0;; attempt++) {
    (void)snprintf(writer->prefix, sizeof writer->prefix, ".Lseh%zu_%zu", function_number(procedure),
                   attempt);
    if (!symbols_find(&procedure->program->symbols, text_of(writer->prefix))) break;
  }
  entry_label_code(writer, procedure->first);
}

void entry_open(const EntryWriter *writer, size_t index) {
  const Symbol *symbol = writer->procedure->function->symbol;
  Buffer *output = splice_at(writer->splicer, index);
  buffer_string(output, ".seh_proc ");
  if (symbol && !(symbol->flags & SYMBOL_PRIVATE)) buffer_symbol(output, symbol);
  else buffer_string(output, ".Lseh"); // the assemblers use the name only in messages

  const Item *directive = writer->handler->directive;
  if (directive)
    buffer_append(splice_at(writer->splicer, index), item_text(writer->procedure->program, directive));
}

void entry_close(const EntryWriter *writer, size_t index) {
  const Handler *handler = writer->handler;
  if (handler->directive && handler->data)
    splice_keep(writer->splicer, handler->close); // it follows the data
  else buffer_string(splice_boundary(writer, index), ".seh_endproc");
}

void buffer_label(Buffer *buffer, const EntryWriter *writer, LabelKind kind, size_t number) {
  buffer_string(buffer, writer->prefix);
  if (kind == LABEL_CODE && number == writer->procedure->first) return;
  VECTOR_PUSH(*buffer, (char)kind);
  buffer_integer(buffer, (int64_t)number);
}

void entry_label_code(EntryWriter *writer, size_t index) {
  if (index < writer->labelled) return;
  writer->labelled = index + 1;
  Buffer *output = splice_boundary(writer, index);
  buffer_label(output, writer, LABEL_CODE, index);
  buffer_string(output, ":");
}

Buffer *tables_start_entries(const EntryWriter *writer) {
  const Item *data = writer->handler->data;
  Buffer *output =
      data ? splice_before_item(writer->splicer, data) : splice_boundary(writer, writer->procedure->end);
  switch_to_table(writer, output, ".pdata");
  return output;
}

void tables_start_records(const EntryWriter *writer, Buffer *output) {
  buffer_string(output, "; ");
  switch_to_table(writer, output, ".xdata");
}

void tables_finish(const EntryWriter *writer, Buffer *output) {
  const Handler *handler = writer->handler;
  if (handler->directive) buffer_format(output, "; .rva %.*s", TEXT_FORMAT(handler->routine));
  if (handler->data) return; // the input goes on with the data, and then returns to the code itself
  buffer_string(output, "; ");
  switch_to_code(writer, output);
}
