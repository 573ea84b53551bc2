#include "parser/builder.h"

enum { LARGEST_KNOWN_SIZE = 1 << 30 };

static const Problem expression_too_deep = {SEVERITY_ERROR, "expression-limit",
                                            "Name parts of the expression with .set."};

// The C, C++ and compiler libraries' functions that do not return.
static const char *const no_return_names[] = {
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "pthread_exit",
    "thrd_exit",
    "err",
    "errx",
    "verr",
    "verrx",
    "__assert_fail",
    "__assert_perror_fail",
    "__assert_rtn",
    "__stack_chk_fail",
    "__stack_chk_fail_local",
    "__chk_fail",
    "__fortify_fail",
    "_Unwind_Resume",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_cast",
    "__cxa_bad_typeid",
    "__cxa_end_cleanup",
    "__cxa_call_unexpected",
    "__cxa_call_terminate",
    "__cxa_throw_bad_array_new_length",
    "__clang_call_terminate",
    "_ZSt9terminatev",
    "_CxxThrowException",
};

static void resume_section(Builder *builder, Section *section) {
  builder->recent_code = section;
  if (section->items.count) VECTOR_PUSH(section->resumptions, (uint32_t)section->items.count);
  section->is_enclosed |= builder->ehabi_section && builder->ehabi_section != section;
}

// Doubling would copy the items many times, and touch twice their memory. For the section that has most of
// the code, the text so far shows how many will come. A very large block grows with no copy.
static void reserve_items(const Builder *builder, Section *section, uint32_t offset) {
  enum { LEAST_SAMPLE = 4000, MOST_RESERVED = 1 << 20 };
  size_t count = section->items.count;
  if (count < LEAST_SAMPLE || count < builder->instruction_count / 2) return;
  size_t expected = count * builder->program->source->length / (offset + 1) * 5 / 4;
  VECTOR_RESERVE(section->items, expected < MOST_RESERVED ? expected : MOST_RESERVED);
}

Item *builder_add_item(Builder *builder, ItemKind kind, const Statement *statement, int64_t size) {
  Section *section = builder_section(builder);
  if (section != builder->recent_code) resume_section(builder, section);
  if (size < 0 || size > LARGEST_KNOWN_SIZE || (uint32_t)section->address > LARGEST_KNOWN_SIZE)
    size = size ? UNKNOWN_SIZE : 0;
  if (section->items.count == section->items.capacity) reserve_items(builder, section, statement->offset);
  VECTOR_PUSH(section->items, (Item){.kind = (uint8_t)kind,
                                     .mode = builder->mode,
                                     .size = (int32_t)size,
                                     .start = statement->offset,
                                     .end = statement->offset + (uint32_t)statement->text.length,
                                     .address = section->address});
  if (size == UNKNOWN_SIZE) {
    section->address = ((section->address >> 32) + 1) << 32;
    section->alignment = builder->program->target->isa->code_alignment;
  } else {
    section->address += (uint64_t)size;
  }
  return &VECTOR_LAST(section->items);
}

void builder_define_label(Builder *builder, Symbol *symbol, const Statement *statement) {
  Section *section = builder_section(builder);
  if (section->kind == SECTION_ABSOLUTE) {
    symbol->assignment = arena_zeroed(&builder->program->arena, sizeof *symbol->assignment);
    symbol->assignment->value.constant = (int64_t)section->address;
    return;
  }
  // The assembler refuses a second definition, unless a conditional that we could not decide drops one.
  if (symbol->flags & SYMBOL_LABEL) symbol = symbols_temporary(&builder->program->symbols);
  symbol->flags |= SYMBOL_LABEL;
  if (section->kind != SECTION_CODE) return;
  if (!(symbol->flags & SYMBOL_PRIVATE)) {
    symbol->flags |= builder->next_label_flags;
    builder->next_label_flags = 0;
    builder->untyped_labels += !(symbol->flags & SYMBOL_TYPED);
  }
  symbol->section = section;
  symbol->item = (uint32_t)section->items.count;
  builder_add_item(builder, ITEM_LABEL, statement, 0)->symbol = symbol;
}

Text builder_keep(Builder *builder, const Statement *statement, Text part) {
  if (!statement->lasting) part.start = arena_string(&builder->program->arena, part.start, part.length);
  return part;
}

OperandNotes builder_take_notes(Builder *builder, uint32_t offset) {
  OperandNotes notes = operand_parser_take_notes(builder->parser);
  if (notes.too_deep)
    reader_fail(&builder->reader, &expression_too_deep, offset, "this expression nests over %d deep",
                MAX_EXPRESSION_DEPTH / 3);
  return notes;
}

static bool find_address(const Builder *builder, const Symbol *symbol, const Section **section,
                         uint64_t *address) {
  bool is_here = symbol == &builder->program->symbols.here;
  *section = is_here ? builder_section(builder) : symbol->section;
  if (!*section || (*section)->kind != SECTION_CODE) return false;
  *address = is_here ? (*section)->address : (*section)->items.items[symbol->item].address;
  return true;
}

Operand builder_expression(Builder *builder, Text text, uint32_t offset) {
  Operand value = parse_expression(builder->parser, text);
  builder_take_notes(builder, offset);
  return value;
}

// The distance between two labels is a number where the size of all between them is known.
static void fold_distance(const Builder *builder, Operand *value) {
  const Section *sections[2];
  uint64_t addresses[2];
  if (!value->symbol || !value->subtracted ||
      !find_address(builder, value->symbol, &sections[0], &addresses[0]) ||
      !find_address(builder, value->subtracted, &sections[1], &addresses[1]) || sections[0] != sections[1] ||
      !addresses_are_comparable(addresses[0], addresses[1]))
    return;
  value->constant = (int64_t)((uint64_t)value->constant + addresses[0] - addresses[1]);
  value->symbol = value->subtracted = NULL;
}

bool builder_evaluate(Builder *builder, Text text, uint32_t offset, int64_t *value) {
  Operand result = builder_expression(builder, text, offset);
  fold_distance(builder, &result);
  *value = result.constant;
  return operand_is_absolute(&result) && !result.base.size;
}

static void take_label(Builder *builder, const Statement *statement) {
  Symbols *symbols = &builder->program->symbols;
  Text name = statement->word;
  bool numeric = is_digit(name.start[0]) && !text_ends_with(name, "$");
  Symbol *symbol =
      numeric ? symbols_numeric_definition(symbols, name) : symbols_intern_spelled(symbols, name);
  builder_define_label(builder, symbol, statement);
  if (builder_section(builder)->kind == SECTION_DATA) tables_take_label(builder, symbol);
}

static bool accept(void *context, const Statement *statement) {
  Builder *builder = context;
  switch (statement->kind) {
  case STATEMENT_OPERATION:
    if (statement->word.length && statement->word.start[0] == '.') return directive_take(builder, statement);
    mnemonic_take(builder, statement);
    return true;
  case STATEMENT_LABEL: take_label(builder, statement); return false;
  case STATEMENT_ASSIGNMENT:
    definition_assign(builder, statement->word, statement->arguments, statement);
    return text_is(statement->word, ".");
  case STATEMENT_DATA: data_take_run(builder, statement); return true;
  case STATEMENT_UNEXPANDED: return data_opaque(builder, statement, 0);
  }
  return false;
}

static bool recall(void *context, const Statement *statement) { return mnemonic_recall(context, statement); }

static bool evaluate(void *context, Text expression, uint32_t offset, int64_t *value) {
  return builder_evaluate(context, expression, offset, value);
}

static bool is_defined(void *context, Text name) {
  const Builder *builder = context;
  const Symbol *symbol = symbols_find(&builder->program->symbols, name);
  return text_is(name, ".gasversion.") || (symbol && (symbol->assignment || symbol->flags & SYMBOL_LABEL));
}

static void define_from_options(Builder *builder, const Strings *definitions) {
  VECTOR_EACH (definition, *definitions) {
    const char *equals = strchr(*definition, '=');
    definition_assign(builder, text_between(*definition, equals), text_of(equals + 1),
                      &(Statement){.lasting = true});
  }
}

// Mach-O and 32-bit Windows put an underscore before C names.
static void mark_no_return(Program *program, const char *name, bool even_if_defined) {
  Buffer spelling = {0};
  buffer_string(&spelling, "_");
  buffer_string(&spelling, name);
  for (size_t skip = program->target->format == FORMAT_ELF; skip < 2; skip++) {
    Symbol *symbol = symbols_find(&program->symbols, text_skip(buffer_text(&spelling), skip));
    if (symbol && (even_if_defined || !symbol->section)) symbol->flags |= SYMBOL_NO_RETURN;
  }
  VECTOR_FREE(spelling);
}

static void finish(Builder *builder, const ParseOptions *options) {
  Program *program = builder->program;
  definition_finish(builder);
  mnemonic_finish(builder);
  foreign_finish(builder);
  for (size_t i = 0; i < COUNT_OF(no_return_names); i++) mark_no_return(program, no_return_names[i], false);
  VECTOR_EACH (name, options->no_return_names) mark_no_return(program, *name, true);
  // Decoders read a little past the last byte.
  VECTOR_EACH (section, program->sections) {
    ByteVector *bytes = &(*section)->bytes;
    if (!bytes->count) continue;
    VECTOR_RESERVE(*bytes, bytes->count + SOURCE_PADDING);
    memset(bytes->items + bytes->count, 0, SOURCE_PADDING);
  }
}

static void builder_free(Builder *builder) {
  reader_free(&builder->reader);
  operand_parser_free(builder->parser);
  table_free(&builder->section_table);
  free(builder->lines.memory);
  VECTOR_FREE(builder->section_stack);
  VECTOR_FREE(builder->section_key);
  VECTOR_FREE(builder->pending_instructions);
  VECTOR_FREE(builder->pending_assignments);
  VECTOR_FREE(builder->pending_sizes);
}

void program_parse(Program *program, const ParseOptions *options, Diagnostics *diagnostics) {
  const Target *target = program->target;
  bool bare_prefix =
      target->format == FORMAT_MACHO || (target->format == FORMAT_COFF && target->isa->word_size == 4);
  const char *own_prefix = program->target->syntax.private_prefix;
  program->symbols.private_prefix = own_prefix ? own_prefix : bare_prefix ? "L" : ".L";
  program->symbols.prefix_is_strict = target->format == FORMAT_MACHO;
  program->symbols.lasting = (Text){program->source->text, program->source->length};
  program->symbols.here.name = text_of(".");
  program->symbols.mention_flags = SYMBOL_MENTIONED;
  Builder builder = {
      .program = program, .parser = operand_parser_create(target, &program->symbols), .mode = target->mode};
  builder.reader = (Reader){.source = program->source,
                            .diagnostics = diagnostics,
                            .syntax = &target->syntax,
                            .big_endian = target->big_endian,
                            .consumer = {&builder, accept, recall, evaluate, is_defined},
                            .include_directories = options->include_directories.items,
                            .include_directory_count = options->include_directories.count};
  line_cache_start(&builder.lines, program->source->length, program->symbols.private_prefix);
  section_enter(&builder, text_of(".text"));
  define_from_options(&builder, &options->definitions);
  reader_run(&builder.reader);
  if (builder.scout) scout_finish(builder.scout);
  if (!diagnostics->error_count) finish(&builder, options);
  builder_free(&builder);
}
