// Builds a Program from statements. Shared by the files of this folder.
#ifndef PARSER_BUILDER_H
#define PARSER_BUILDER_H

#include "lexer/reader.h"
#include "parser/line_cache.h"
#include "parser/parse.h"
#include "parser/scout.h"

typedef struct {
  Section *current, *previous;
} SectionPair;

// An instruction that named a symbol before its definition, which may yet prove to be a number.
typedef struct {
  Operation *operation;
  Symbol *awaited;
  Text text;
  uint32_t mnemonic_length;
  Mode mode;
} PendingInstruction;

typedef struct {
  Symbol *symbol, *end;
} PendingSize;

typedef struct {
  Program *program;
  Reader reader;
  OperandParser *parser;
  Mode mode;

  SectionPair sections;
  VECTOR(SectionPair) section_stack;
  Table section_table;
  Buffer section_key;

  LineCache lines;
  LineSearch search;        // the last
  Text missed;              // its line, if that is now with the scanner
  uint32_t line_generation; // raised to forget them all
  size_t recalled_count;
  Scout *scout; // or NULL
  VECTOR(PendingInstruction) pending_instructions;
  VECTOR(Symbol *) pending_assignments;
  VECTOR(PendingSize) pending_sizes;

  Section *seh_section;         // of the last `.seh_proc`
  const Section *recent_code;   // that of the last item
  const Section *ehabi_section; // of the `.fnstart` that is open
  uint32_t next_label_flags;    // for the next label that is not private
  size_t untyped_labels;        // in code, that are not private
  const CodePlace *table_jump;  // while its table is being read
  Symbol *coff_definition;      // between `.def` and `.endef`
  Operand recent_distances[2];  // in an exception table
  bool after_range_start;       // in `.pdata`
  size_t instruction_count, odd_count;
  uint32_t first_odd_offset;
  bool checked_cfi_register;
} Builder;

// A directive's handler. `argument` comes from its row of the table; true if it makes or places bytes.
typedef bool Directive(Builder *builder, const Statement *statement, int argument);

static inline Section *builder_section(const Builder *builder) { return builder->sections.current; }
static inline bool builder_in_code(const Builder *builder) {
  return builder_section(builder)->kind == SECTION_CODE;
}

// Whether names in this data must be read. Debug sections are large, and come after the code.
static inline bool builder_needs_mentions(const Builder *builder) {
  unsigned kind = builder_section(builder)->kind;
  return builder->program->target->isa->types_change_references &&
         (kind == SECTION_DATA || (kind == SECTION_DEBUG && builder->untyped_labels));
}

// builder.c
Item *builder_add_item(Builder *builder, ItemKind kind, const Statement *statement, int64_t size);
void builder_define_label(Builder *builder, Symbol *symbol, const Statement *statement);
Text builder_keep(Builder *builder, const Statement *statement, Text part);
OperandNotes builder_take_notes(Builder *builder, uint32_t offset);
Operand builder_expression(Builder *builder, Text text, uint32_t offset);
bool builder_evaluate(Builder *builder, Text text, uint32_t offset, int64_t *value);

// directive.c
bool directive_take(Builder *builder, const Statement *statement);

// mnemonic.c
void mnemonic_take(Builder *builder, const Statement *statement);
bool mnemonic_recall(Builder *builder, const Statement *statement);
void mnemonic_finish(Builder *builder);

// section.c
enum { SWITCH_PLAIN, SWITCH_PUSH };
enum { RETURN_PREVIOUS, RETURN_POP };
Directive section_directive, section_by_own_name, section_subsection, section_return, section_absolute;
void section_enter(Builder *builder, Text name);

// definition.c
Directive definition_set, definition_flag, definition_type, definition_size, definition_coff,
    definition_thumb_function;
void definition_assign(Builder *builder, Text name, Text expression, const Statement *statement);
void definition_finish(Builder *builder);

// data.c
enum { WIDTH_OF_WORD = -1, WIDTH_OF_ADDRESS = -2 };
enum { ALIGN_BY_TARGET, ALIGN_BYTES, ALIGN_POWER };
Directive data_values, data_instructions, data_strings, data_fill, data_skip, data_align, data_origin,
    data_opaque;
void data_take_run(Builder *builder, const Statement *statement);

// tables.c: the input's own unwind directives and hand-written tables.
bool tables_take_directive(Builder *builder, Text name, const Statement *statement);
void tables_take_label(Builder *builder, const Symbol *label);
void tables_take_value(Builder *builder, Text value, uint32_t offset);

// foreign.c: signs that the text is for another target.
void foreign_fail(Builder *builder, uint32_t offset, Text evidence);
void foreign_note_instruction(Builder *builder, const Statement *statement, unsigned origin);
void foreign_check_directive(Builder *builder, Text name, const Statement *statement);
void foreign_check_cfi_register(Builder *builder, const Statement *statement);
void foreign_finish(Builder *builder);
Directive foreign_unless_format;

#endif
