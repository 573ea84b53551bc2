// --explain: each instruction beside the rule that holds just before it runs.
#include "cli/job.h"

enum { RULE_COLUMN = 46 };

static void write_offset(Buffer *text, int32_t offset, int scaled) {
  if (offset) buffer_format(text, "%+d", offset);
  if (scaled) buffer_format(text, "%+d*scale", scaled);
}

static void write_place(Buffer *text, const char *const *names, const Place *place) {
  buffer_format(text, " %s=", names[place->reg]);
  if (place->kind == PLACE_LOST || place->kind == PLACE_IN_REGISTER) {
    buffer_string(text, place->kind == PLACE_LOST ? "lost" : names[place->base]);
    return;
  }
  buffer_format(text, "[%s", place->kind == PLACE_AT_CFA ? "cfa" : names[place->base]);
  write_offset(text, place->offset, place->scaled * PLACE_SCALE_STEP);
  buffer_string(text, "]");
}

static void write_row(Buffer *text, const Isa *isa, const Row *row) {
  if (row->decline) {
    buffer_format(text, "declined [%s]", decline_name(row->decline));
    return;
  }
  buffer_format(text, row->cfa.indirect ? "cfa=[%s" : "cfa=%s", isa->register_names[row->cfa.base]);
  if (row->cfa.indirect) write_offset(text, row->cfa.slot, 0), buffer_string(text, "]");
  write_offset(text, row->cfa.offset, row->cfa.scaled);
  for (size_t i = 0; i < row->place_count; i++) write_place(text, isa->register_names, &row->places[i]);
  if (row->return_address_signed) buffer_string(text, " signed");
}

// Words have no text of their own, so they show as an offset in the function and bytes.
static void write_words(Buffer *text, const Procedure *procedure, const Instruction *instruction,
                        const Item *item) {
  uint64_t start = procedure->instructions[procedure->first].address;
  const uint8_t *bytes =
      procedure->function->section->bytes.items + item->words.bytes + (instruction->address - item->address);
  if (addresses_are_comparable(start, instruction->address))
    buffer_format(text, "+0x%-4x ", (unsigned)(instruction->address - start));
  for (size_t i = 0; i < instruction->size; i++) buffer_format(text, "%02x ", bytes[i]);
  if (!instruction->size) buffer_string(text, "(no instruction)");
}

static void write_statement(Buffer *text, Text statement) {
  for (size_t i = 0; i < statement.length; i++) {
    bool is_space = (unsigned char)statement.start[i] <= ' ';
    if (!is_space || VECTOR_LAST(*text) != ' ')
      VECTOR_PUSH(*text, (char)(is_space ? ' ' : statement.start[i]));
  }
}

void explain_procedure(Buffer *text, const Procedure *procedure, const char *remark) {
  buffer_format(text, "%.*s:%s\n", TEXT_FORMAT(function_name(procedure->function)), remark);
  for (size_t i = procedure->first; i < procedure->end; i++) {
    const Instruction *instruction = &procedure->instructions[i];
    const Item *item = &procedure->function->section->items.items[instruction->item];
    size_t start = text->count;
    buffer_string(text, "  ");
    if (item->kind == ITEM_WORDS) write_words(text, procedure, instruction, item);
    else write_statement(text, item_text(procedure->program, item));
    size_t width = text->count - start;
    buffer_format(text, "%*s", width < RULE_COLUMN ? (int)(RULE_COLUMN - width) : 1, "");
    write_row(text, procedure->program->target->isa, procedure->rows[i]);
    buffer_string(text, "\n");
  }
}

void explain_write(const Job *job, FILE *stream) {
  for (const Result *result = job->results; result < job->results + job->program->functions.count; result++) {
    if (result->explanation_length) (void)fwrite(result->texts, 1, result->explanation_length, stream);
  }
}
