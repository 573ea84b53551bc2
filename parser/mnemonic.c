// Instructions spelled as text. Compilers repeat most lines, so each is first sought in a cache.
#include "parser/builder.h"

// Images have few instruction lines, and small files are done before a thread would pay.
enum { LINES_BEFORE_SCOUTING = 500 };

static void note_use(Symbol *symbol, const Operation *operation) {
  if (operation->literal_size) symbol->flags |= SYMBOL_READ;
  else if (operation->flow == FLOW_CALL || operation_names_thunk(operation)) symbol->flags |= SYMBOL_CALLED;
  else if (operation->flow != FLOW_NEXT) symbol->flags |= SYMBOL_JUMPED_TO;
}

// False where the same line may mean something else next time.
static bool describe_statement(Builder *builder, const Statement *statement, Described *described) {
  Program *program = builder->program;
  *described = line_describe(program->target, builder->parser, statement->text, statement->word.length,
                             builder->mode, &program->arena);
  OperandNotes notes = builder_take_notes(builder, statement->offset);
  if (described->symbol == &program->symbols.here) {
    described->symbol = symbols_temporary(&program->symbols);
    builder_define_label(builder, described->symbol, statement);
  }
  if (notes.undefined && notes.undefined != described->symbol)
    VECTOR_PUSH(builder->pending_instructions,
                (PendingInstruction){described->operation, notes.undefined,
                                     builder_keep(builder, statement, statement->text),
                                     (uint32_t)statement->word.length, builder->mode});
  return !notes.fleeting;
}

static bool touches_nothing(const Operation *operation) {
  return !operation->clobbers && !operation->effect_count && operation->flow == FLOW_NEXT;
}

// ARM's `name .req register`.
static bool take_alias(Builder *builder, const Statement *statement) {
  Text rest = statement->arguments;
  if (!text_starts_with(rest, ".") || !text_is_folded(text_take_word(&rest), ".req")) return false;
  definition_assign(builder, statement->word, rest, statement);
  return true;
}

static void add_instruction(Builder *builder, const Statement *statement, const Described *described,
                            Symbol *symbol) {
  if (symbol) note_use(symbol, described->operation);
  builder->instruction_count++;
  if (described->origin != NATIVE) foreign_note_instruction(builder, statement, described->origin);
  bool doubtful = builder->reader.unknown_conditionals; // the assembler may or may not keep it
  Item *item = builder_add_item(builder, ITEM_INSTRUCTION, statement,
                                described->size && !doubtful ? described->size : UNKNOWN_SIZE);
  item->symbol = symbol;
  item->instruction.operation =
      doubtful && !touches_nothing(described->operation) ? &unreadable_operation : described->operation;
  item->instruction.operand = described->operand;
}

// False where the line's own label proves to be no label.
static bool add_known(Builder *builder, const Statement *statement, const Described *described, Text name) {
  Symbol *label = name.length ? symbols_intern(&builder->program->symbols, name) : NULL;
  if (label && label->assignment) return false;
  if (label) label->flags |= SYMBOL_MENTIONED;
  add_instruction(builder, statement, described, label ? label : described->symbol);
  return true;
}

static bool add_from_cache(Builder *builder, const Statement *statement) {
  uint32_t generation = builder->line_generation + builder->reader.macro_definitions;
  line_cache_search(&builder->lines, statement->text, builder->mode, generation, &builder->search);
  const Described *described = line_cache_result(&builder->search);
  return described && add_known(builder, statement, described, builder->search.label);
}

// Any macro might have a mnemonic's name, which the scout cannot know.
static bool add_from_scout(Builder *builder, const Statement *statement) {
  if (!builder->scout || builder->reader.macro_definitions) return false;
  const ScoutedLine *line = scout_find(builder->scout, statement->offset, builder->mode);
  return line && add_known(builder, statement, &line->described,
                           text_skip(statement->text, statement->text.length - line->label_length));
}

bool mnemonic_recall(Builder *builder, const Statement *statement) {
  if (++builder->recalled_count == LINES_BEFORE_SCOUTING)
    builder->scout = scout_start(builder->program, statement->offset, builder->mode);
  if (add_from_scout(builder, statement) || add_from_cache(builder, statement)) return true;
  builder->missed = statement->text;
  return false;
}

void mnemonic_take(Builder *builder, const Statement *statement) {
  bool was_sought =
      statement->text.start == builder->missed.start && statement->text.length == builder->missed.length;
  builder->missed = (Text){0};
  if (take_alias(builder, statement) || !builder_in_code(builder) ||
      (!was_sought && add_from_cache(builder, statement)))
    return;
  Described described;
  if (describe_statement(builder, statement, &described)) line_cache_keep(&builder->search, &described);
  add_instruction(builder, statement, &described, described.symbol);
}

void mnemonic_finish(Builder *builder) {
  Program *program = builder->program;
  VECTOR_EACH (pending, builder->pending_instructions)
    if (pending->awaited->assignment)
      *pending->operation = *line_describe(program->target, builder->parser, pending->text,
                                           pending->mnemonic_length, pending->mode, &program->arena)
                                 .operation;
}
