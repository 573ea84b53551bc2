// Instructions spelled as text. Compilers repeat most lines, so each distinct line is described once.
#include "parser/builder.h"

typedef struct {
  Operation *operation;
  Symbol *symbol;
  int32_t operand;
  Mode mode;
  uint8_t size, origin;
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

static Described describe_statement(Builder *builder, const Statement *statement) {
  Program *program = builder->program;
  Description description;
  describe(builder, statement->text, statement->word.length, builder->mode, &description);
  OperandNotes notes = builder_take_notes(builder, statement->offset);
  Described described = {(Operation *)description_keep(&description, &program->arena),
                         description.symbol,
                         description.operand,
                         builder->mode,
                         description.size,
                         (uint8_t)description.origin};
  if (described.symbol == &program->symbols.here) {
    described.symbol = symbols_temporary(&program->symbols);
    builder_define_label(builder, described.symbol, statement);
  }
  if (described.symbol) note_use(described.symbol, described.operation);

  bool is_pending = notes.undefined && notes.undefined != described.symbol;
  bool may_recur = !notes.fleeting && !(described.symbol && described.symbol->flags & SYMBOL_PRIVATE);
  Text text = is_pending || may_recur ? builder_keep(builder, statement, statement->text) : statement->text;
  if (is_pending)
    VECTOR_PUSH(builder->pending_instructions,
                (PendingInstruction){described.operation, notes.undefined, text,
                                     (uint32_t)statement->word.length, builder->mode});
  if (may_recur)
    table_enter(&builder->instruction_cache, text)->value =
        arena_copy(&program->arena, &described, sizeof described);
  return described;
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
  const Described *cached = table_find(&builder->instruction_cache, statement->text);
  if (cached && cached->mode != builder->mode) cached = NULL;
  if ((!cached && take_alias(builder, statement)) || !builder_in_code(builder)) return;
  Described described = cached ? *cached : describe_statement(builder, statement);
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
