// The unwind information that the input already has: directives, hand-written tables, exception tables and
// jump tables.
#include "parser/builder.h"

enum { DW_CFA_GNU_ARGS_SIZE = 0x2e };

typedef struct {
  const char *name;
  UnwindFamily family;
  UnwindRole role;
} UnwindDirective;

// Any other `.cfi_` or `.seh_` directive is a rule.
static const UnwindDirective directives[] = {
    {".cfi_startproc", UNWIND_DWARF, UNWIND_OPEN},
    {".cfi_endproc", UNWIND_DWARF, UNWIND_CLOSE},
    {".cfi_personality", UNWIND_DWARF, UNWIND_HANDLER},
    {".cfi_personality_id", UNWIND_DWARF, UNWIND_HANDLER},
    {".cfi_lsda", UNWIND_DWARF, UNWIND_HANDLER},
    {".cfi_b_key_frame", UNWIND_DWARF, UNWIND_HANDLER},
    {".cfi_mte_tagged_frame", UNWIND_DWARF, UNWIND_HANDLER},
    {".cfi_signal_frame", UNWIND_DWARF, UNWIND_SIGNAL_FRAME},
    {".fnstart", UNWIND_EHABI, UNWIND_OPEN},
    {".fnend", UNWIND_EHABI, UNWIND_CLOSE},
    {".save", UNWIND_EHABI, UNWIND_RULE},
    {".vsave", UNWIND_EHABI, UNWIND_RULE},
    {".pad", UNWIND_EHABI, UNWIND_RULE},
    {".setfp", UNWIND_EHABI, UNWIND_RULE},
    {".movsp", UNWIND_EHABI, UNWIND_RULE},
    {".unwind_raw", UNWIND_EHABI, UNWIND_RULE},
    {".cantunwind", UNWIND_EHABI, UNWIND_RULE},
    {".personality", UNWIND_EHABI, UNWIND_HANDLER},
    {".personalityindex", UNWIND_EHABI, UNWIND_HANDLER},
    {".handlerdata", UNWIND_EHABI, UNWIND_HANDLER_DATA},
    {".seh_proc", UNWIND_SEH, UNWIND_OPEN},
    {".seh_endproc", UNWIND_SEH, UNWIND_CLOSE},
    {".seh_handler", UNWIND_SEH, UNWIND_HANDLER},
    {".seh_handlerdata", UNWIND_SEH, UNWIND_HANDLER_DATA},
    {".seh_pushframe", UNWIND_SEH, UNWIND_SIGNAL_FRAME},
    {".seh_trap_frame", UNWIND_SEH, UNWIND_SIGNAL_FRAME},
    {".seh_context", UNWIND_SEH, UNWIND_SIGNAL_FRAME},
    {".seh_ec_context", UNWIND_SEH, UNWIND_SIGNAL_FRAME},
    {".seh_clear_unwound_to_call", UNWIND_SEH, UNWIND_SIGNAL_FRAME},
};

static NameTable directive_table = NAME_TABLE(directives);

static void note_arguments_size(Builder *builder, const Statement *statement, Item *item) {
  Text rest = statement->arguments;
  int64_t byte = 0;
  if (!builder_evaluate(builder, text_take_field(&rest), statement->offset, &byte) ||
      byte != DW_CFA_GNU_ARGS_SIZE)
    return;
  item->unwind.role = UNWIND_ARGUMENTS_SIZE;
  for (int shift = 0;
       shift < 28 && builder_evaluate(builder, text_take_field(&rest), statement->offset, &byte); shift += 7)
    item->unwind.arguments_size |= (int32_t)(byte & 0x7f) << shift;
}

static void keep_operands(Builder *builder, Text rest) {
  Section *section = builder_section(builder);
  VECTOR(Operand) all = {0};
  while (rest.length) {
    Operands parsed;
    parse_operands(builder->parser, text_take_field(&rest), builder->mode, &parsed);
    VECTOR_PUSH(all, parsed.count ? parsed.items[0] : (Operand){.flags = OPERAND_OPAQUE});
  }
  operand_parser_take_notes(builder->parser);
  UnwindOperands kept = {(uint32_t)section->items.count - 1, (uint32_t)all.count, NULL};
  if (all.count) kept.operands = arena_copy(&builder->program->arena, all.items, all.count * sizeof(Operand));
  VECTOR_PUSH(section->unwind_operands, kept);
  VECTOR_FREE(all);
}

bool tables_take_directive(Builder *builder, Text name, const Statement *statement) {
  const UnwindDirective *found = name_table_find(&directive_table, name);
  UnwindDirective directive = found ? *found : (UnwindDirective){NULL, UNWIND_DWARF, UNWIND_RULE};
  if (!found && text_starts_with(name, ".seh_")) directive.family = UNWIND_SEH;
  else if (!found && !text_starts_with(name, ".cfi_")) return false;
  if (directive.family == UNWIND_SEH) foreign_unless_format(builder, statement, FORMAT_COFF);
  if (directive.family == UNWIND_EHABI) foreign_check_directive(builder, name, statement);
  if (text_is(name, ".cfi_def_cfa")) foreign_check_cfi_register(builder, statement);

  // EHABI's handler data runs up to `.fnend`, which returns to the code.
  bool after_data = directive.role == UNWIND_CLOSE && builder_section(builder)->kind == SECTION_EXCEPTIONS;
  if (after_data) section_return(builder, statement, RETURN_PREVIOUS);
  // clang leaves the section of a jump table by `.seh_handlerdata`, which still belongs to the function.
  if (directive.family == UNWIND_SEH && directive.role == UNWIND_OPEN)
    builder->seh_section = builder_section(builder);
  if (directive.role == UNWIND_HANDLER_DATA && builder->seh_section)
    builder->sections.current = builder->seh_section;
  if (directive.family == UNWIND_EHABI && directive.role <= UNWIND_CLOSE)
    builder->ehabi_section = directive.role == UNWIND_OPEN ? builder_section(builder) : NULL;
  if (!builder_in_code(builder)) return true;
  Item *item = builder_add_item(builder, ITEM_UNWIND, statement, 0);
  builder_section(builder)->has_unwind_items = true;
  item->unwind.family = (uint8_t)directive.family;
  item->unwind.role = (uint8_t)directive.role;
  if (builder->program->checks_tables)
    keep_operands(builder, directive.role == UNWIND_RULE ? statement->arguments : (Text){0});
  if (text_is(name, ".cfi_escape")) note_arguments_size(builder, statement, item);
  if (directive.role == UNWIND_HANDLER_DATA)
    section_enter(builder, text_of(directive.family == UNWIND_SEH ? ".xdata" : ".ARM.extab"));
  return true;
}

// A table names where its code starts by an address. In `.pdata` the end's address follows.
static void note_described_code(Builder *builder, const Operand *value) {
  bool is_address = value->symbol && !(value->subtracted && value->subtracted->section);
  bool is_start = is_address && !builder->after_range_start;
  if (is_start) value->symbol->flags |= SYMBOL_IN_EH_FRAME;
  builder->program->has_written_tables |= is_start;
  builder->after_range_start = is_start && value->symbol->section;
}

// A call-site record is `start - function`, `end - start`, `pad - function`.
static void note_call_site(Builder *builder, const Operand *pad) {
  const Operand *start = &builder->recent_distances[0];
  const Operand *length = &builder->recent_distances[1];
  if (start->symbol && length->symbol && pad->symbol && length->subtracted == start->symbol &&
      pad->subtracted == start->subtracted && !pad->symbol->call_site)
    pad->symbol->call_site = start->symbol;
  builder->recent_distances[0] = *length;
  builder->recent_distances[1] = *pad;
}

// gcc, and most people, put a jump table straight after its jump. Only then are its lines read.
void tables_take_label(Builder *builder, const Symbol *label) {
  const Section *code = builder->recent_code;
  const Item *last = code && code->items.count ? &VECTOR_LAST(code->items) : NULL;
  bool is_table = label->flags & SYMBOL_MENTIONED && last && last->kind == ITEM_INSTRUCTION &&
                  last->instruction.operation->flow == FLOW_INDIRECT && !builder->table_jump;
  CodePlace jump = {code, last ? (uint32_t)code->items.count - 1 : 0};
  builder->table_jump = is_table ? arena_copy(&builder->program->arena, &jump, sizeof jump) : NULL;
  builder->reader.runs = is_table ? RUNS_NONE : RUNS_SKIP;
}

void tables_take_value(Builder *builder, Text text, uint32_t offset) {
  bool is_plain = !text.length || is_digit(text.start[0]) || text.start[0] == '"';
  Operand value =
      is_plain && !text_contains(text, "-") ? (Operand){0} : builder_expression(builder, text, offset);
  if (builder_section(builder)->kind == SECTION_EH_FRAME) note_described_code(builder, &value);
  else if (!builder->table_jump) note_call_site(builder, &value);
  else if (value.symbol) value.symbol->jump = builder->table_jump;
}
