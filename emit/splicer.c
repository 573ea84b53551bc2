#include "emit/edit.h"

static const Item *item_of(const Splicer *splicer, size_t index) {
  const Procedure *procedure = splicer->procedure;
  return &procedure->function->section->items.items[procedure->instructions[index].item];
}

static void end_statement(Splicer *splicer) {
  if (!splicer->insertions.count) return;
  Insertion *last = &VECTOR_LAST(splicer->insertions);
  last->length = (uint32_t)splicer->statements.count - last->text;
}

static Buffer *insert(Splicer *splicer, const Item *item, uint32_t byte) {
  end_statement(splicer);
  VECTOR_PUSH(splicer->insertions, (Insertion){item, byte, (uint32_t)splicer->statements.count, 0});
  return &splicer->statements;
}

Buffer *splice_before_item(Splicer *splicer, const Item *item) { return insert(splicer, item, 0); }

Buffer *splice_after_previous(Splicer *splicer, size_t index) {
  const Instruction *previous = &splicer->procedure->instructions[index - 1];
  const Item *item = item_of(splicer, index - 1);
  if (item->kind != ITEM_WORDS) return insert(splicer, item, AFTER_ITEM);
  uint64_t end =
      previous->address + (previous->size ? previous->size : splicer->program->target->isa->code_alignment);
  const Section *section = splicer->procedure->function->section;
  for (const Item *next = item + 1; next < section->items.items + section->items.count && next->address < end;
       next++)
    if (next->kind == ITEM_WORDS) item = next;
  uint64_t byte = end - item->address;
  return insert(splicer, item, byte >= (uint64_t)item->size ? AFTER_ITEM : (uint32_t)byte);
}

// A rule reads best beside the instruction that brings it about.
Buffer *splice_at(Splicer *splicer, size_t index) {
  const Procedure *procedure = splicer->procedure;
  if (index == procedure->end) return splice_after_previous(splicer, index);
  const Instruction *instruction = &procedure->instructions[index];
  const Item *item = item_of(splicer, index);
  bool follows_mnemonic = index > procedure->first &&
                          !(instruction->flags & (INSTRUCTION_LABELLED | INSTRUCTION_AFTER_GAP)) &&
                          item_of(splicer, index - 1)->kind == ITEM_INSTRUCTION;
  if (follows_mnemonic) return splice_after_previous(splicer, index);
  return insert(splicer, item, (uint32_t)(instruction->address - item->address));
}

void splice_remove(Splicer *splicer, const Item *item) { VECTOR_PUSH(splicer->removals, item); }
void splice_cancel_removals(Splicer *splicer) { splicer->removals.count = 0; }

void splice_keep(Splicer *splicer, const Item *item) {
  size_t kept = 0;
  VECTOR_EACH (removal, splicer->removals)
    if (*removal != item) splicer->removals.items[kept++] = *removal;
  splicer->removals.count = kept;
}

void splice_warn(Splicer *splicer, const Problem *problem, uint32_t offset, const char *format, ...) {
  size_t start = splicer->texts.count;
  va_list arguments;
  va_start(arguments, format);
  buffer_format_list(&splicer->texts, format, arguments);
  va_end(arguments);
  VECTOR_PUSH(splicer->warnings,
              (Warning){problem, offset, (uint32_t)start, (uint32_t)(splicer->texts.count - start)});
}

Arena *splicer_arena(Splicer *splicer) { return &splicer->arena; }

void buffer_symbol(Buffer *buffer, const Symbol *symbol) {
  const char *quote = symbol->flags & SYMBOL_QUOTED ? "\"" : "";
  buffer_string(buffer, quote);
  buffer_append(buffer, symbol->name);
  buffer_string(buffer, quote);
}

void splicer_write_statements(Splicer *splicer, const Insertion *first, const Insertion *end, bool joins) {
  Text separator = text_of(syntax_separator(&splicer->program->target->syntax));
  for (const Insertion *insertion = first; insertion < end; insertion++) {
    if (joins) buffer_append(&splicer->texts, separator);
    buffer_append(&splicer->texts, (Text){splicer->statements.items + insertion->text, insertion->length});
    if (!joins) buffer_append(&splicer->texts, separator);
  }
}

void splicer_add_edit(Splicer *splicer, uint32_t offset, uint32_t removed, size_t text_start) {
  VECTOR_PUSH(splicer->edits,
              (Edit){offset, removed, (uint32_t)text_start, (uint32_t)(splicer->texts.count - text_start)});
}

static int by_place(const void *left_pointer, const void *right_pointer) {
  const Insertion *left = left_pointer;
  const Insertion *right = right_pointer;
  if (left->item != right->item) return left->item < right->item ? -1 : 1;
  if (left->byte != right->byte) return left->byte < right->byte ? -1 : 1;
  return (left->text > right->text) - (left->text < right->text);
}

static void sort_insertions(Splicer *splicer) {
  Insertion *insertions = splicer->insertions.items;
  for (size_t i = 1; i < splicer->insertions.count; i++) {
    if (by_place(&insertions[i - 1], &insertions[i]) <= 0) continue;
    qsort(insertions, splicer->insertions.count, sizeof *insertions, by_place);
    return;
  }
}

static void flush_insertions(Splicer *splicer) {
  const Insertion *all_end = splicer->insertions.items + splicer->insertions.count;
  for (const Insertion *first = splicer->insertions.items, *end = first; first < all_end; first = end) {
    bool is_words = first->item->kind == ITEM_WORDS;
    while (end < all_end && end->item == first->item && (is_words || end->byte == first->byte)) end++;
    if (is_words) {
      split_words(splicer, first, end);
      continue;
    }
    size_t start = splicer->texts.count;
    splicer_write_statements(splicer, first, end, first->byte);
    splicer_add_edit(splicer, first->byte ? first->item->end : first->item->start, 0, start);
  }
}

static int by_address(const void *left, const void *right) {
  const Item *left_item = *(const Item *const *)left;
  const Item *right_item = *(const Item *const *)right;
  return (left_item > right_item) - (left_item < right_item);
}

static bool has_separator_at(const Splicer *splicer, uint32_t offset, Text separator) {
  const Source *source = splicer->program->source;
  uint32_t end = offset + (uint32_t)separator.length;
  uint32_t limit =
      offset <= source->length ? source->length : source_flat_base(source) + (uint32_t)source->flat.count;
  return offset < end && end <= limit && text_equals(source_text(source, offset, end), separator);
}

// Directives on a shared line take one separator with them, so that replacing our own changes nothing.
static void flush_removals(Splicer *splicer, bool tidily) {
  const Item **items = splicer->removals.items;
  size_t count = splicer->removals.count;
  Text separator = text_of(syntax_separator(&splicer->program->target->syntax));
  uint32_t gap = (uint32_t)separator.length;
  qsort((void *)items, count, sizeof(Item *), by_address);
  for (size_t i = 0; i < count;) {
    uint32_t start = items[i]->start;
    uint32_t end = items[i++]->end;
    while (tidily && i < count && items[i]->start == end + gap && has_separator_at(splicer, end, separator))
      end = items[i++]->end;
    if (tidily && has_separator_at(splicer, end, separator)) end += gap;
    else if (tidily && has_separator_at(splicer, start - gap, separator)) start -= gap;
    splicer_add_edit(splicer, start, end - start, splicer->texts.count);
  }
}

static int by_offset(const void *left_pointer, const void *right_pointer) {
  const Edit *left = left_pointer;
  const Edit *right = right_pointer;
  if (left->offset != right->offset) return left->offset < right->offset ? -1 : 1;
  return (left->text > right->text) - (left->text < right->text);
}

void splicer_flush(Splicer *splicer) {
  end_statement(splicer);
  bool leans_on_directive = false;
  if (splicer->removals.count)
    VECTOR_EACH (insertion, splicer->insertions) leans_on_directive |= insertion->item->kind == ITEM_UNWIND;
  sort_insertions(splicer);
  if (splicer->insertions.count) flush_insertions(splicer);
  if (splicer->removals.count) {
    flush_removals(splicer, !leans_on_directive);
    qsort(splicer->edits.items, splicer->edits.count, sizeof(Edit), by_offset);
  }
  splicer->insertions.count = splicer->removals.count = splicer->statements.count = 0;
  arena_reset(&splicer->arena);
}

void splicer_free(Splicer *splicer) {
  VECTOR_FREE(splicer->insertions);
  free((void *)splicer->removals.items);
  VECTOR_FREE(splicer->statements);
  arena_free(&splicer->arena);
  VECTOR_FREE(splicer->edits);
  VECTOR_FREE(splicer->warnings);
  VECTOR_FREE(splicer->texts);
}
