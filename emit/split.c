// Makes room for statements among data words: a list is broken at a comma, and a word that has a statement
// inside it becomes bytes.
#include "emit/edit.h"
#include "lexer/data_run.h"

// One value's share of the text.
typedef struct {
  uint32_t start, end; // from its directive, or the comma before it
  bool opens_statement, closes_statement;
  uint32_t first_byte, end_byte;
} Word;

typedef struct {
  Splicer *splicer;
  const Item *item;
  Text separator;
  RunCursor cursor;
} Splitter;

static Word find_word(Splitter *splitter, uint32_t byte) {
  const Item *item = splitter->item;
  if (!(item->flags & WORDS_RUN))
    return (Word){item->start,
                  item->end,
                  item->flags & WORDS_OPEN_STATEMENT,
                  item->flags & WORDS_CLOSE_STATEMENT,
                  0,
                  (uint32_t)item->size};
  Text run = item_text(splitter->splicer->program, item);
  uint32_t width = item->words.width;
  uint32_t index = (byte == AFTER_ITEM ? (uint32_t)item->size - 1 : byte) / width;
  const RunCursor *cursor = &splitter->cursor;
  data_run_seek(run, item->words.stride, index, &splitter->cursor);
  return (Word){item->start + (uint32_t)(cursor->lead - run.start),
                item->start + (uint32_t)(cursor->end - run.start),
                *cursor->lead != ',',
                cursor->closes_statement,
                index * width,
                (index + 1) * width};
}

static void write_bytes(Splitter *splitter, uint32_t from, uint32_t to) {
  const uint8_t *bytes =
      splitter->splicer->procedure->function->section->bytes.items + splitter->item->words.bytes;
  Buffer *texts = &splitter->splicer->texts;
  buffer_string(texts, ".byte ");
  for (uint32_t i = from; i < to; i++) {
    if (i > from) VECTOR_PUSH(*texts, ',');
    buffer_integer(texts, bytes[i]);
  }
}

static void write_directive(Splitter *splitter) {
  const Item *item = splitter->item;
  uint32_t start = item->flags & WORDS_RUN ? item->start : item->words.directive;
  Text rest = source_text(splitter->splicer->program->source, start, item->end);
  size_t length = 0;
  while (length < rest.length && is_name_character(rest.start[length])) length++;
  buffer_append(&splitter->splicer->texts, (Text){rest.start, length});
  buffer_string(&splitter->splicer->texts, " ");
}

// Ends the statement before the word, and returns where the edit starts.
static uint32_t break_before(Splitter *splitter, const Word *word) {
  Splicer *splicer = splitter->splicer;
  Edit *previous = splicer->edits.count ? &VECTOR_LAST(splicer->edits) : NULL;
  if (word->opens_statement) return word->start;
  if (!previous || previous->offset + previous->removed != word->start + 1 ||
      previous->text + previous->length != splicer->texts.count) {
    buffer_append(&splicer->texts, splitter->separator);
    return word->start;
  }
  // The word before took this comma and reopened the list, which is now not wanted.
  while (VECTOR_LAST(splicer->texts) != '.' || splicer->texts.items[splicer->texts.count - 2] != ' ')
    splicer->texts.count--;
  previous->length = (uint32_t)--splicer->texts.count - previous->text;
  return word->start + 1;
}

// Reopens the list for the values that follow, and returns where the edit ends.
static uint32_t reopen_after(Splitter *splitter, const Word *word) {
  if (word->closes_statement) return word->end;
  buffer_append(&splitter->splicer->texts, splitter->separator);
  write_directive(splitter);
  const char *after = source_text(splitter->splicer->program->source, word->end, word->end).start;
  return word->end + (uint32_t)strcspn(after, ",") + 1;
}

static const Insertion *end_of_group(const Insertion *first, const Insertion *end) {
  const Insertion *next = first;
  while (next < end && next->byte == first->byte) next++;
  return next;
}

static size_t start_text(const Splitter *splitter, const Word *word, uint32_t offset) {
  size_t count = splitter->splicer->texts.count;
  return word->opens_statement || offset != word->start ? count : count - splitter->separator.length;
}

static void split_word(Splitter *splitter, const Word *word, const Insertion *first, const Insertion *end) {
  Splicer *splicer = splitter->splicer;
  uint32_t offset = break_before(splitter, word);
  size_t text = start_text(splitter, word, offset);
  uint32_t done = word->first_byte;
  for (const Insertion *next = NULL; first < end && first->byte != AFTER_ITEM; first = next) {
    next = end_of_group(first, end);
    if (first->byte > done)
      write_bytes(splitter, done, first->byte), buffer_append(&splicer->texts, splitter->separator);
    splicer_write_statements(splicer, first, next, false);
    done = first->byte;
  }
  write_bytes(splitter, done, word->end_byte);
  splicer_write_statements(splicer, first, end, true);
  uint32_t edit_end = reopen_after(splitter, word);
  splicer_add_edit(splicer, offset, edit_end - offset, text);
}

static void insert_before(Splitter *splitter, const Word *word, const Insertion *first,
                          const Insertion *end) {
  uint32_t offset = break_before(splitter, word);
  size_t text = start_text(splitter, word, offset);
  splicer_write_statements(splitter->splicer, first, end, false);
  if (!word->opens_statement) write_directive(splitter);
  splicer_add_edit(splitter->splicer, offset, word->start + !word->opens_statement - offset, text);
}

static void insert_after(Splitter *splitter, const Word *word, const Insertion *first, const Insertion *end) {
  size_t text = splitter->splicer->texts.count;
  splicer_write_statements(splitter->splicer, first, end, true);
  uint32_t edit_end = reopen_after(splitter, word);
  splicer_add_edit(splitter->splicer, word->end, edit_end - word->end, text);
}

void split_words(Splicer *splicer, const Insertion *first, const Insertion *all_end) {
  Splitter splitter = {
      splicer, first->item, text_of(syntax_separator(&splicer->program->target->syntax)), {0}};
  for (const Insertion *end = first; first < all_end; first = end) {
    Word word = find_word(&splitter, first->byte);
    bool is_last = word.end_byte == (uint32_t)first->item->size;
    bool has_inside = false;
    for (; end < all_end && (end->byte < word.end_byte || is_last); end++)
      has_inside |= end->byte > word.first_byte && end->byte < word.end_byte;
    const Insertion *after = first->byte == word.first_byte ? end_of_group(first, end) : first;
    if (has_inside) {
      split_word(&splitter, &word, first, end);
      continue;
    }
    if (first < after) insert_before(&splitter, &word, first, after);
    if (after < end) insert_after(&splitter, &word, after, end);
  }
}
