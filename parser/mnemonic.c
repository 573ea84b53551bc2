// Instructions spelled as text. Compilers repeat most lines, so each distinct line is described once.
#include "parser/builder.h"

typedef struct {
  Operation *operation;
  Symbol *symbol;
  int32_t operand;
  Mode mode;
  uint8_t size, origin;
  bool ends_in_label; // its key stops at the label's prefix, and serves for any label
} Described;

// For an instruction that the assembler may or may not keep.
static const Operation unknowable = {.via = NO_REGISTER, .flags = OPERATION_UNKNOWABLE};

static void note_use(Symbol *symbol, const Operation *operation) {
  if (operation->literal_size) symbol->flags |= SYMBOL_READ;
  else if (operation->flow == FLOW_CALL) symbol->flags |= SYMBOL_CALLED;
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
  const char *end = text_end(statement->arguments);
  const char *start = end;
  while (start > statement->arguments.start && is_name_character(start[-1])) start--;
  Text name = text_between(start, end);
  const char *prefix = builder->program->symbols.private_prefix;
  bool is_label =
      name.length > 2 && name.start[0] == prefix[0] && (name.start[0] == 'L' || name.start[1] == 'L');
  return is_label ? name : (Text){end, 0};
}

static Text key_for_any_label(const Statement *statement, Text label) {
  return text_between(statement->text.start, label.start + 1);
}

// The key lies beside its value, which saves a cache miss at each use.
static void remember(Builder *builder, Text key, const Described *described) {
  Described *kept = arena_allocate(&builder->program->arena, sizeof *kept + key.length);
  *kept = *described;
  key.start = memcpy(kept + 1, key.start, key.length);
  table_enter(&builder->instruction_cache, key)->value = kept;
}

static Described describe_statement(Builder *builder, const Statement *statement, Text label) {
  Program *program = builder->program;
  Description description;
  describe(builder, statement->text, statement->word.length, builder->mode, &description);
  OperandNotes notes = builder_take_notes(builder, statement->offset);
  Described described = {(Operation *)description_keep(&description, &program->arena),
                         description.symbol,
                         description.operand,
                         builder->mode,
                         description.size,
                         (uint8_t)description.origin,
                         label.length && description.symbol && text_equals(description.symbol->name, label)};
  if (described.symbol == &program->symbols.here) {
    described.symbol = symbols_temporary(&program->symbols);
    builder_define_label(builder, described.symbol, statement);
  }
  if (notes.undefined && notes.undefined != described.symbol)
    VECTOR_PUSH(builder->pending_instructions,
                (PendingInstruction){described.operation, notes.undefined,
                                     builder_keep(builder, statement, statement->text),
                                     (uint32_t)statement->word.length, builder->mode});
  if (!notes.fleeting)
    remember(builder, described.ends_in_label ? key_for_any_label(statement, label) : statement->text,
             &described);
  return described;
}

static bool recall(Builder *builder, const Statement *statement, Text label, Described *described) {
  const Table *cache = &builder->instruction_cache;
  const Described *found = label.length ? table_find(cache, key_for_any_label(statement, label)) : NULL;
  if (!found) found = table_find(cache, statement->text);
  if (!found || found->mode != builder->mode || (found->ends_in_label && !label.length)) return false;
  *described = *found;
  if (!found->ends_in_label) return true;
  described->symbol = symbols_intern(&builder->program->symbols, label);
  described->symbol->flags |= SYMBOL_MENTIONED;
  return !described->symbol->assignment;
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

void mnemonic_take(Builder *builder, const Statement *statement) {
  Text label = final_label(builder, statement);
  Described described;
  bool is_recalled = recall(builder, statement, label, &described);
  if ((!is_recalled && take_alias(builder, statement)) || !builder_in_code(builder)) return;
  if (!is_recalled) described = describe_statement(builder, statement, label);
  if (described.symbol) note_use(described.symbol, described.operation);
  builder->instruction_count++;
  if (described.origin != NATIVE) foreign_note_instruction(builder, statement, described.origin);
  bool doubtful = builder->reader.unknown_conditionals;
  Item *item = builder_add_item(builder, ITEM_INSTRUCTION, statement,
                                described.size && !doubtful ? described.size : UNKNOWN_SIZE);
  item->symbol = described.symbol;
  item->instruction.operation =
      doubtful && !touches_nothing(described.operation) ? &unknowable : described.operation;
  item->instruction.operand = described.operand;
}

void mnemonic_finish(Builder *builder) {
  VECTOR_EACH (pending, builder->pending_instructions) {
    if (!pending->awaited->assignment) continue;
    Description description;
    describe(builder, pending->text, pending->mnemonic_length, pending->mode, &description);
    *pending->operation = *description_keep(&description, &builder->program->arena);
  }
}
