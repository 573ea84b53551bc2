#include "parser/scout.h"

#include "lexer/line.h"
#include "lexer/reader.h"
#include "support/thread.h"

#include <stdatomic.h>

// The scout takes the text a chunk at a time, and this many ahead so that the builder does not catch it up.
enum { CHUNK = 16 << 10, LEAD = 3, LEAST_CHUNKS = 12 };
enum { BATCH = 16, LONGEST_DIRECTIVE = 40 };

typedef struct {
  uint32_t count;
  ScoutedLine lines[];
} Findings;

typedef struct {
  Text text, line;
  Mode mode;
  LineSearch search;
} Query;

// The thread's own.
typedef struct {
  const Target *target;
  Text source;
  Symbols symbols;
  OperandParser *parser;
  Reader reader;
  void *scanner;
  LineCache cache;
  Arena arena;
  Mode mode;
  VECTOR(ScoutedLine) lines;
} Tools;

struct Scout {
  Program *program;
  pthread_t thread;
  Findings *_Atomic *findings; // by chunk
  uint32_t chunk_count;
  _Atomic uint32_t chunk; // the builder's; `chunk_count` when it is done
  _Atomic Mode mode;      // likewise
  Arena arena;            // the thread's, once it has ended
  const ScoutedLine *next, *end;
};

static bool describe(Tools *tools, const Query *query, Described *described) {
  if (!scan_is_plain_line(&tools->reader, query->line, &tools->scanner)) return false;
  Text rest = query->text;
  *described = line_describe(tools->target, tools->parser, query->text, text_take_word(&rest).length,
                             query->mode, &tools->arena);
  OperandNotes notes = operand_parser_take_notes(tools->parser);
  bool has_label = query->search.label.length;
  return notes.symbol_count == has_label && (has_label || !described->symbol) && !notes.fleeting &&
         !notes.too_deep && !text_starts_with(rest, ".req");
}

// A line that the builder must read for itself is remembered too, with no operation.
static void answer(Tools *tools, const Query *query) {
  const Described *known = line_cache_result(&query->search);
  Described described = known ? *known : (Described){0};
  if (!known) {
    if (!describe(tools, query, &described)) described.operation = NULL;
    if (!line_cache_keep(&query->search, &described)) return;
  }
  if (!described.operation || query->search.label.length > UINT16_MAX) return;
  VECTOR_PUSH(tools->lines, (ScoutedLine){described, (uint32_t)(query->text.start - tools->source.start),
                                          (uint16_t)query->search.label.length, query->mode});
}

// Returns the start of the next line.
static const char *pass_over(Tools *tools, const char *line) {
  const char *end = memchr(line, '\n', (size_t)(text_end(tools->source) - line));
  if (!end) return text_end(tools->source);
  Text rest = text_between(line, end);
  char room[LONGEST_DIRECTIVE];
  Text name = text_fold(text_take_word(&rest), room, sizeof room);
  if (tools->target->isa->directive && text_starts_with(name, "."))
    tools->target->isa->directive(name, rest, &tools->mode);
  return end + 1;
}

// The cache's places are fetched for several lines at once, as each fetch is slow.
static const char *scout_batch(Tools *tools, const char *line, const char *end) {
  Query queries[BATCH];
  Query *query = queries;
  while (line < end && query < queries + BATCH) {
    const char *next = line_take(skip_blanks(line), &tools->target->syntax, &query->text);
    if (next) {
      query->line = text_between(line, next);
      query->mode = tools->mode;
      line_cache_search(&tools->cache, query->text, query->mode, 0, &query->search);
      __builtin_prefetch(query->search.line);
      query += query->search.line != NULL;
    }
    line = next ? next : pass_over(tools, line);
  }
  for (const Query *asked = queries; asked < query; asked++) answer(tools, asked);
  return line;
}

static Findings *scout_chunk(Tools *tools, uint32_t chunk) {
  Text rest = text_skip(tools->source, (size_t)chunk * CHUNK);
  const char *end = rest.start + (rest.length < CHUNK ? rest.length : CHUNK);
  const char *before = memchr(rest.start - 1, '\n', (size_t)(end - rest.start));
  tools->lines.count = 0;
  for (const char *line = before ? before + 1 : end; line < end;) line = scout_batch(tools, line, end);
  if (!tools->lines.count) return NULL;
  size_t size = tools->lines.count * sizeof(ScoutedLine);
  Findings *findings = memory_resize(NULL, sizeof *findings + size);
  findings->count = (uint32_t)tools->lines.count;
  memcpy(findings->lines, tools->lines.items, size);
  return findings;
}

static void *run(void *context) {
  Scout *scout = context;
  const Program *program = scout->program;
  Tools tools = {.target = program->target, .source = {program->source->text, program->source->length}};
  tools.reader.syntax = &tools.target->syntax;
  tools.symbols.private_prefix = program->symbols.private_prefix;
  tools.symbols.here.name = text_of(".");
  tools.parser = operand_parser_create(tools.target, &tools.symbols);
  line_cache_start(&tools.cache, tools.source.length, tools.symbols.private_prefix);
  for (uint32_t chunk = 0;; chunk++) {
    uint32_t nearest = scout->chunk + LEAD;
    if (chunk < nearest) chunk = nearest, tools.mode = scout->mode;
    if (chunk >= scout->chunk_count) break;
    scout->findings[chunk] = scout_chunk(&tools, chunk);
  }
  scout->arena = tools.arena;
  operand_parser_free(tools.parser);
  symbols_free(&tools.symbols);
  if (tools.scanner) scanner_free(tools.scanner);
  free(tools.cache.memory);
  VECTOR_FREE(tools.lines);
  return NULL;
}

Scout *scout_start(Program *program, uint32_t offset, Mode mode) {
  uint32_t chunk_count = (program->source->length + CHUNK - 1) / CHUNK;
  if (chunk_count - offset / CHUNK < LEAST_CHUNKS || processors_available() < 2) return NULL;
  Scout *scout = memory_resize(NULL, sizeof *scout);
  *scout = (Scout){program, .findings = memory_zeroed(chunk_count * sizeof *scout->findings),
                   .chunk_count = chunk_count, .chunk = offset / CHUNK, .mode = mode};
  if (thread_start(&scout->thread, run, scout)) return scout;
  free((void *)scout->findings);
  free(scout);
  return NULL;
}

static void enter_chunk(Scout *scout, uint32_t chunk, Mode mode) {
  free(atomic_exchange(&scout->findings[scout->chunk], NULL));
  scout->mode = mode;
  scout->chunk = chunk;
  const Findings *findings = scout->findings[chunk];
  scout->next = findings ? findings->lines : NULL;
  scout->end = findings ? findings->lines + findings->count : NULL;
}

const ScoutedLine *scout_find(Scout *scout, uint32_t offset, Mode mode) {
  if (offset / CHUNK != scout->chunk) enter_chunk(scout, offset / CHUNK, mode);
  while (scout->next != scout->end && scout->next->offset < offset) scout->next++;
  if (scout->next == scout->end || scout->next->offset != offset) return NULL;
  const ScoutedLine *line = scout->next++;
  return line->mode == mode ? line : NULL;
}

void scout_finish(Scout *scout) {
  scout->chunk = scout->chunk_count;
  pthread_join(scout->thread, NULL);
  scout->program->scouted = scout->arena;
  for (uint32_t chunk = 0; chunk < scout->chunk_count; chunk++) free(scout->findings[chunk]);
  free((void *)scout->findings);
  free(scout);
}
