#include "frame/procedure.h"

#include "lexer/data_run.h"

uint32_t procedure_offset(const Procedure *procedure, size_t index) {
  enum { FARTHEST_SEARCH = 1 << 16 };
  const Instruction *instruction = &procedure->instructions[index];
  const Item *item = &procedure->function->section->items.items[instruction->item];
  if (item->kind != ITEM_WORDS || !(item->flags & WORDS_RUN)) return item->start;
  uint32_t value = (uint32_t)(instruction->address - item->address) / item->words.width;
  if (!item->words.stride && value > FARTHEST_SEARCH) return item->start;
  Text run = item_text(procedure->program, item);
  RunCursor cursor = {0};
  data_run_seek(run, item->words.stride, value, &cursor);
  return item->start + (uint32_t)(cursor.lead - run.start);
}
