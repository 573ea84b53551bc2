// Directives that make or place bytes. In code they become items; elsewhere their values are not read.
#include "parser/builder.h"

enum { LONGEST_WRITTEN_FILL = 4096 };

// The bytes of `size` are already at the end of the section's.
static Item *add_words(Builder *builder, const Statement *statement, size_t size, uint8_t flags) {
  ByteVector *bytes = &builder_section(builder)->bytes;
  Item *item = builder_add_item(builder, ITEM_WORDS, statement, (int64_t)size);
  if (item->size == UNKNOWN_SIZE) item->kind = ITEM_OPAQUE;
  item->flags = flags;
  item->words.bytes = (uint32_t)(bytes->count - size);
  item->words.directive = statement->offset;
  return item;
}

void data_take_run(Builder *builder, const Statement *statement) {
  const DataRun *run = statement->run;
  if (!run->byte_count) return;
  Item *item = add_words(builder, statement, run->byte_count,
                         WORDS_RUN | WORDS_OPEN_STATEMENT | WORDS_CLOSE_STATEMENT);
  item->words.width = run->width;
  item->words.stride = run->stride;
}

// One value of a statement that has several. Its text starts at the comma before it, if there is one.
typedef struct {
  Text rest, value;
  const char *lead;
} ValueCursor;

static bool next_value(const Statement *statement, ValueCursor *cursor) {
  bool is_first = !cursor->lead;
  if (is_first) cursor->rest = statement->arguments;
  if (!cursor->rest.length) return false;
  const char *lead = is_first ? statement->text.start : text_end(cursor->value);
  while (!is_first && is_blank(*lead)) lead++;
  cursor->lead = lead;
  cursor->value = text_take_field(&cursor->rest);
  return true;
}

static Item *add_value(Builder *builder, const Statement *statement, const ValueCursor *cursor, size_t size) {
  int flags = (cursor->lead == statement->text.start ? WORDS_OPEN_STATEMENT : 0) |
              (text_end(cursor->value) == text_end(statement->text) ? WORDS_CLOSE_STATEMENT : 0);
  Item *item = add_words(builder, statement, size, (uint8_t)flags);
  item->start = statement_offset(statement, cursor->lead);
  item->end = statement_offset(statement, text_end(cursor->value));
  return item;
}

// Expressions have 64 bits, so the literal of an `.octa` is read by itself.
static Number widen(Text text, int64_t value) {
  Number number = {0};
  if (text.length && is_digit(text.start[0]) && number_read(text.start, &number) == text_end(text))
    return number;
  return number_of(value);
}

static void take_value(Builder *builder, const Statement *statement, const ValueCursor *cursor,
                       size_t width) {
  Program *program = builder->program;
  Operand value =
      cursor->value.length ? builder_expression(builder, cursor->value, statement->offset) : (Operand){0};
  int64_t constant = value.constant;
  bool known = operand_is_absolute(&value) ||
               (value.subtracted && builder_evaluate(builder, cursor->value, statement->offset, &constant));
  Number number = known ? widen(cursor->value, constant) : (Number){0};
  bytes_append_number(&builder_section(builder)->bytes, number, width, program->target->big_endian);
  Item *item = add_value(builder, statement, cursor, width);
  item->words.width = (uint8_t)width;
  if (known) return;
  item->flags |= WORDS_SYMBOLIC;
  if (!value.symbol || value.subtracted != &program->symbols.here || value.flags & OPERAND_OPAQUE) return;
  item->flags |= WORDS_RELATIVE;
  item->symbol = value.symbol;
  item->words.addend = (int32_t)value.constant;
}

// Takes care of a statement outside code, or in a branch that the assembler may drop.
static bool is_dealt_with(Builder *builder, const Statement *statement) {
  if (builder_in_code(builder) && !builder->reader.unknown_conditionals) return false;
  return data_opaque(builder, statement, 0);
}

bool data_values(Builder *builder, const Statement *statement, int width) {
  const Target *target = builder->program->target;
  if (width == WIDTH_OF_WORD) width = target->syntax.word_directive_size;
  if (width == WIDTH_OF_ADDRESS) width = target->isa->word_size;
  Section *section = builder_section(builder);
  if (section->kind == SECTION_ABSOLUTE)
    for (ValueCursor cursor = {0}; next_value(statement, &cursor);) section->address += (uint64_t)width;
  if (builder_needs_mentions(builder))
    for (ValueCursor cursor = {0}; next_value(statement, &cursor);)
      builder_expression(builder, cursor.value, statement->offset);
  if (is_dealt_with(builder, statement)) return true;
  for (ValueCursor cursor = {0}; next_value(statement, &cursor);)
    take_value(builder, statement, &cursor, (size_t)width);
  return true;
}

// `.inst` and its kin.
bool data_instructions(Builder *builder, const Statement *statement, int suffix_width) {
  const Target *target = builder->program->target;
  if (is_dealt_with(builder, statement)) return true;
  for (ValueCursor cursor = {0}; next_value(statement, &cursor);) {
    int64_t value = 0;
    bool known = builder_evaluate(builder, cursor.value, statement->offset, &value);
    uint64_t word = known ? (uint32_t)value : 0;
    size_t width =
        target->isa->pack_instruction
            ? target->isa->pack_instruction(&word, (size_t)suffix_width, builder->mode, target->big_endian)
            : sizeof(uint32_t);
    bytes_append_number(&builder_section(builder)->bytes, number_of((int64_t)word), width,
                        target->big_endian);
    Item *item = add_value(builder, statement, &cursor, width);
    item->words.width = (uint8_t)width;
    item->flags |= WORDS_CODE | (known ? 0 : WORDS_SYMBOLIC);
  }
  return true;
}

bool data_strings(Builder *builder, const Statement *statement, int terminated) {
  if (is_dealt_with(builder, statement)) return true;
  ByteVector *bytes = &builder_section(builder)->bytes;
  for (ValueCursor cursor = {0}; next_value(statement, &cursor);) {
    size_t before = bytes->count;
    for (Text rest = cursor.value; text_starts_with(rest, "\"");) {
      size_t length = text_string_length(rest);
      bytes_append_string(bytes, text_unquote((Text){rest.start, length}));
      rest = text_trim(text_skip(rest, length));
    }
    if (terminated) VECTOR_PUSH(*bytes, 0);
    if (bytes->count > before) add_value(builder, statement, &cursor, bytes->count - before);
  }
  return true;
}

static int64_t take_number(Builder *builder, const Statement *statement, Text *rest, int64_t absent) {
  Text field = text_take_field(rest);
  int64_t value = absent;
  return !field.length || builder_evaluate(builder, field, statement->offset, &value) ? value : UNKNOWN_SIZE;
}

static bool is_placed(const Builder *builder) {
  return builder_in_code(builder) || builder_section(builder)->kind == SECTION_ABSOLUTE;
}

static bool add_fill(Builder *builder, const Statement *statement, int64_t size) {
  if (!builder_in_code(builder)) builder_section(builder)->address += (uint64_t)size;
  else if (size)
    builder_add_item(builder, ITEM_FILL, statement,
                     builder->reader.unknown_conditionals ? UNKNOWN_SIZE : size);
  else if (builder_section(builder)->items.count)
    VECTOR_LAST(builder_section(builder)->items).flags |= ITEM_THEN_EMPTY_FILL;
  return true;
}

bool data_fill(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  if (!is_placed(builder)) return true;
  Text rest = statement->arguments;
  int64_t count = take_number(builder, statement, &rest, 0);
  int64_t width = take_number(builder, statement, &rest, 1);
  int64_t value = take_number(builder, statement, &rest, 0);
  if (count < 0 || count > INT32_MAX || width < 0 || width > 8)
    return add_fill(builder, statement, UNKNOWN_SIZE);
  int64_t size = count * width;
  if (value <= 0 || !size || size > LONGEST_WRITTEN_FILL || !builder_in_code(builder) ||
      builder->reader.unknown_conditionals ||
      (builder->reader.depth && !reader_charge(&builder->reader, (size_t)size, 0)))
    return add_fill(builder, statement, size);
  for (int64_t i = 0; i < count; i++)
    bytes_append_number(&builder_section(builder)->bytes, number_of((uint32_t)value), (size_t)width,
                        builder->program->target->big_endian);
  add_words(builder, statement, (size_t)size, WORDS_OPEN_STATEMENT | WORDS_CLOSE_STATEMENT);
  return true;
}

bool data_skip(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  Text rest = statement->arguments;
  return !is_placed(builder) || add_fill(builder, statement, take_number(builder, statement, &rest, 0));
}

bool data_align(Builder *builder, const Statement *statement, int unit) {
  enum { LARGEST_POWER = 30 };
  if (!is_placed(builder)) return true;
  Section *section = builder_section(builder);
  Text rest = statement->arguments;
  int64_t amount = take_number(builder, statement, &rest, 0);
  text_take_field(&rest);
  int64_t most = take_number(builder, statement, &rest, 0);
  if (unit == ALIGN_POWER ||
      (unit == ALIGN_BY_TARGET && !builder->program->target->syntax.align_counts_bytes))
    amount = amount >= 0 && amount <= LARGEST_POWER ? (int64_t)1 << amount : UNKNOWN_SIZE;
  if (amount == 0) return true;
  if (amount > 0 && (uint64_t)amount <= section->alignment) {
    int64_t padding = -(int64_t)(uint32_t)section->address & (amount - 1);
    return add_fill(builder, statement, most && padding > most ? 0 : padding);
  }
  add_fill(builder, statement, UNKNOWN_SIZE);
  if (amount > 0 && !most) section->alignment = (uint64_t)amount;
  return true;
}

bool data_origin(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  if (!builder_in_code(builder)) return true;
  const Section *section = builder_section(builder);
  Text rest = statement->arguments;
  Operand place = builder_expression(builder, text_take_field(&rest), statement->offset);
  uint64_t base = 0;
  bool known = !place.subtracted && !(place.flags & OPERAND_OPAQUE);
  if (place.symbol == &builder->program->symbols.here) base = section->address;
  else if (place.symbol && place.symbol->section == section)
    base = section->items.items[place.symbol->item].address;
  else known = known && !place.symbol && !section->subsection;
  known = known && addresses_are_comparable(base, section->address);
  return add_fill(builder, statement,
                  known ? (int64_t)(base + (uint64_t)place.constant - section->address) : UNKNOWN_SIZE);
}

bool data_opaque(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  unsigned kind = builder_section(builder)->kind;
  if (kind == SECTION_CODE) builder_add_item(builder, ITEM_OPAQUE, statement, UNKNOWN_SIZE);
  if (kind == SECTION_EH_FRAME || kind == SECTION_EXCEPTIONS || builder->table_jump)
    for (ValueCursor cursor = {0}; next_value(statement, &cursor);)
      tables_take_value(builder, cursor.value, statement->offset);
  return true;
}
