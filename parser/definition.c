// Directives that define symbols or say what they are.
#include "parser/builder.h"

static bool is_here(const Builder *builder, const Symbol *symbol) {
  return symbol == &builder->program->symbols.here;
}

static Symbol *label_here(Builder *builder, const Statement *statement) {
  Symbol *label = symbols_temporary(&builder->program->symbols);
  builder_define_label(builder, label, statement);
  return label;
}

// A register is a value too.
static Operand read_value(Builder *builder, Text expression) {
  Operands operands;
  parse_operands(builder->parser, expression, builder->mode, &operands);
  return operands.count == 1 ? operands.items[0] : (Operand){.flags = OPERAND_OPAQUE};
}

void definition_assign(Builder *builder, Text name, Text expression, const Statement *statement) {
  Program *program = builder->program;
  if (text_is(name, ".")) {
    Statement origin = *statement;
    origin.arguments = expression;
    data_origin(builder, &origin, 0);
    return;
  }
  Symbol *symbol = symbols_intern_spelled(&program->symbols, name);
  if (text_is(expression, ".") && !symbol->assignment && !(symbol->flags & SYMBOL_LABEL)) {
    builder_define_label(builder, symbol, statement);
    return;
  }
  Operand value = read_value(builder, expression);
  OperandNotes notes = builder_take_notes(builder, statement->offset);
  int64_t distance = 0;
  if (value.subtracted && builder_evaluate(builder, expression, statement->offset, &distance))
    value = (Operand){.constant = distance};
  if (is_here(builder, value.symbol)) value.symbol = label_here(builder, statement);
  if (is_here(builder, value.subtracted) || builder->reader.unknown_conditionals)
    value.flags |= OPERAND_OPAQUE;

  // Cached lines took it for an address.
  if (!symbol->assignment && symbol->flags & SYMBOL_MENTIONED) builder->line_generation++;
  if (!symbol->assignment) symbol->assignment = arena_allocate(&program->arena, sizeof *symbol->assignment);
  bool waits = notes.undefined && notes.undefined != symbol && !builder->reader.unknown_conditionals;
  *symbol->assignment =
      (struct Assignment){value, waits ? builder_keep(builder, statement, expression) : (Text){0}};
  if (waits) VECTOR_PUSH(builder->pending_assignments, symbol);
}

bool definition_set(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  Text rest = statement->arguments;
  Text name = text_take_field(&rest);
  if (name.length && rest.length) definition_assign(builder, name, rest, statement);
  return false;
}

bool definition_flag(Builder *builder, const Statement *statement, int flag) {
  for (Text rest = statement->arguments; rest.length;)
    symbols_intern_spelled(&builder->program->symbols, text_take_field(&rest))->flags |= (uint32_t)flag;
  return false;
}

static Symbol *take_symbol(Builder *builder, Text *rest) {
  Text name = *rest;
  if (text_starts_with(name, "\""))
    *rest = text_trim(text_skip(*rest, name.length = text_string_length(name)));
  else name = text_take_word(rest);
  *rest = text_trim(text_skip(*rest, text_starts_with(*rest, ",")));
  return symbols_intern_spelled(&builder->program->symbols, name);
}

bool definition_coff(Builder *builder, const Statement *statement, int opens) {
  foreign_unless_format(builder, statement, FORMAT_COFF);
  Text name = statement->arguments;
  builder->coff_definition = opens ? symbols_intern_spelled(&builder->program->symbols, name) : NULL;
  return false;
}

bool definition_type(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  enum { COFF_DERIVED_TYPE = 0x30, COFF_FUNCTION = 0x20 };
  Text rest = statement->arguments;
  if (builder->coff_definition) {
    int64_t type = 0;
    builder_evaluate(builder, rest, statement->offset, &type);
    builder->coff_definition->flags |=
        SYMBOL_TYPED | ((type & COFF_DERIVED_TYPE) == COFF_FUNCTION ? SYMBOL_FUNCTION : 0);
    return false;
  }
  if (builder->program->target->format == FORMAT_MACHO)
    foreign_fail(builder, statement->offset, statement->word);
  Symbol *symbol = take_symbol(builder, &rest);
  char room[32];
  Text type = text_fold(rest, room, sizeof room);
  builder->untyped_labels -= symbol->section && !(symbol->flags & (SYMBOL_TYPED | SYMBOL_PRIVATE));
  symbol->flags |= SYMBOL_TYPED;
  if (text_contains(type, "func") || text_is(type, "2")) symbol->flags |= SYMBOL_FUNCTION;
  else if (text_contains(type, "object") || text_is(type, "1")) symbol->flags |= SYMBOL_OBJECT;
  return false;
}

// ELF's `.thumb_func` types the next label; Mach-O's names its symbol.
bool definition_thumb_function(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  if (!statement->arguments.length) builder->next_label_flags = SYMBOL_TYPED | SYMBOL_FUNCTION;
  return definition_flag(builder, statement, SYMBOL_TYPED | SYMBOL_FUNCTION);
}

bool definition_size(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  if (builder->coff_definition) return false;
  Symbols *symbols = &builder->program->symbols;
  Text rest = statement->arguments;
  Symbol *symbol = take_symbol(builder, &rest);
  symbol->flags |= SYMBOL_SIZED;
  if ((symbol->flags & SYMBOL_LABEL && !symbol->section) || symbol->flags & SYMBOL_OBJECT) return false;
  symbols->mention_flags = 0;
  Operand size = builder_expression(builder, rest, statement->offset);
  symbols->mention_flags = SYMBOL_MENTIONED;
  if (operand_is_number(&size)) symbol->size = (uint32_t)size.constant;
  if (!size.symbol || !size.subtracted || size.constant || size.flags & OPERAND_OPAQUE) return false;
  if (!is_here(builder, size.symbol)) VECTOR_PUSH(builder->pending_sizes, (PendingSize){symbol, size.symbol});
  else if (symbol->section == builder_section(builder))
    symbol->end_item = (uint32_t)symbol->section->items.count;
  return false;
}

// Each pass settles at least one more link of `a = b + 8` chains that point forward; half of the passes go
// backward, which settles such a chain at once.
static void settle_assignments(Builder *builder) {
  enum { PASSES = 8 };
  size_t count = builder->pending_assignments.count;
  bool progress = true;
  for (int pass = 0; pass < PASSES && progress; pass++) {
    progress = false;
    for (size_t i = 0; i < count; i++) {
      struct Assignment *assignment =
          builder->pending_assignments.items[pass % 2 ? i : count - 1 - i]->assignment;
      if (!assignment->expression.length) continue;
      Operand value = read_value(builder, assignment->expression);
      if (!operand_is_absolute(&value)) continue;
      *assignment = (struct Assignment){.value = value};
      progress = true;
    }
  }
}

void definition_finish(Builder *builder) {
  settle_assignments(builder);
  VECTOR_EACH (size, builder->pending_sizes) {
    const Symbol *end = symbol_resolve(size->end);
    if (end->section && end->section == size->symbol->section) size->symbol->end_item = end->item + 1;
  }
  // An alias lends its label what is known of it.
  VECTOR_EACH (alias, builder->pending_assignments)
    symbol_resolve(*alias)->flags |= (*alias)->flags & (SYMBOL_CALLED | SYMBOL_JUMPED_TO);
}
