// Instructions spelled as text. Compilers repeat most lines, so each is first sought in a cache.
#include "parser/builder.h"

static void note_use(Symbol *symbol, const Operation *operation) {
  if (operation->literal_size) symbol->flags |= SYMBOL_READ;
  else if (operation->flow == FLOW_CALL || operation_names_thunk(operation)) symbol->flags |= SYMBOL_CALLED;
  else if (operation->flow != FLOW_NEXT) symbol->flags |= SYMBOL_JUMPED_TO;
}

static void describe(Builder *builder, Text text, size_t mnemonic_length, Mode mode,
                     Description *description) {
  const Target *target = builder->program->target;
  description_start(description);
  target->isa->describe(target, builder->parser, (Text){text.start, mnemonic_length},
                        text_trim(text_skip(text, mnemonic_length)), mode, description);
}

// The private label that ends a statement such as `jne .L5`; empty where there is none.
static Text final_label(const Builder *builder, const Statement *statement) {
  const char *end = text_end(statement->text);
  const char *start = end;
  while (start > statement->text.start && is_name_character(start[-1])) start--;
  Text name = text_between(start, end);
  const char *prefix = builder->program->symbols.private_prefix;
  bool is_label = start > statement->text.start && name.length > 2 && name.start[0] == prefix[0] &&
                  (name.start[0] == 'L' || name.start[1] == 'L');
  return is_label ? name : (Text){end, 0};
}

// False where the same line may mean something else next time.
static bool describe_statement(Builder *builder, const Statement *statement, Described *described) {
  Program *program = builder->program;
  Description description;
  describe(builder, statement->text, statement->word.length, builder->mode, &description);
  OperandNotes notes = builder_take_notes(builder, statement->offset);
  *described = (Described){(Operation *)description_keep(&description, &program->arena), description.symbol,
                           description.operand, description.size, (uint8_t)description.origin};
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

// Branches differ only in their labels, so those are left out of the key.
static CachedLine *find_line(const Builder *builder, const Statement *statement, Text label, LineKey *key) {
  uint32_t generation = builder->line_generation + builder->reader.macro_definitions;
  uint64_t context = (uint64_t)generation << 17 | (uint64_t)builder->mode << 1 | !label.length;
  return line_cache_find(&builder->lines, text_between(statement->text.start, label.start), context, key);
}

bool mnemonic_recall(Builder *builder, const Statement *statement) {
  Text name = final_label(builder, statement);
  LineKey key;
  const CachedLine *line = find_line(builder, statement, name, &key);
  if (!line_cache_holds(line, &key)) return false;
  Symbol *label = name.length ? symbols_intern(&builder->program->symbols, name) : NULL;
  if (label && label->assignment) return false;
  if (label) label->flags |= SYMBOL_MENTIONED;
  add_instruction(builder, statement, &line->described, label ? label : line->described.symbol);
  return true;
}

void mnemonic_take(Builder *builder, const Statement *statement) {
  if (take_alias(builder, statement) || !builder_in_code(builder) || mnemonic_recall(builder, statement))
    return;
  Described described;
  bool may_recur = describe_statement(builder, statement, &described);
  add_instruction(builder, statement, &described, described.symbol);
  Text label = final_label(builder, statement);
  LineKey key;
  CachedLine *line = find_line(builder, statement, label, &key);
  if (may_recur && line &&
      (!label.length || (described.symbol && text_equals(described.symbol->name, label))))
    *line = (CachedLine){key, described};
}

void mnemonic_finish(Builder *builder) {
  VECTOR_EACH (pending, builder->pending_instructions) {
    if (!pending->awaited->assignment) continue;
    Description description;
    describe(builder, pending->text, pending->mnemonic_length, pending->mode, &description);
    *pending->operation = *description_keep(&description, &builder->program->arena);
  }
}
