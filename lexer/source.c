#include "lexer/source.h"

enum { CHECKPOINT_SPACING = 4096 };

size_t count_newlines(Text text) {
  size_t count = 0;
  for (size_t i = 0; i < text.length; i++) count += text.start[i] == '\n';
  return count;
}

static uint32_t newlines_before(Checkpoints *checkpoints, const char *text, uint32_t position) {
  if (!checkpoints->count) VECTOR_PUSH(*checkpoints, 0);
  size_t wanted = position / CHECKPOINT_SPACING;
  while (checkpoints->count <= wanted) {
    Text stretch = {text + (checkpoints->count - 1) * CHECKPOINT_SPACING, CHECKPOINT_SPACING};
    uint32_t total = VECTOR_LAST(*checkpoints) + (uint32_t)count_newlines(stretch);
    VECTOR_PUSH(*checkpoints, total);
  }
  Text rest = {text + wanted * CHECKPOINT_SPACING, position % CHECKPOINT_SPACING};
  return checkpoints->items[wanted] + (uint32_t)count_newlines(rest);
}

static const LineMarker *marker_before(const LineMarkers *markers, uint32_t offset) {
  size_t low = 0;
  for (size_t high = markers->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (markers->items[middle].offset <= offset) low = middle + 1;
    else high = middle;
  }
  return low ? &markers->items[low - 1] : NULL;
}

// The file's text, or that of all the expansions.
static Text region_of(const Source *source, uint32_t offset, uint32_t *base) {
  *base = offset > source->length ? source_flat_base(source) : 0;
  return *base ? buffer_text(&source->flat) : (Text){source->text, source->length};
}

Text source_line(Source *source, uint32_t offset) {
  if (offset < source->line_start || offset >= source->line_end) {
    uint32_t base = 0;
    Text region = region_of(source, offset, &base);
    const char *start = memrchr(region.start, '\n', offset - base);
    const char *end = memchr(region.start + (offset - base), '\n', region.length - (offset - base));
    source->line_start = base + (uint32_t)(start ? start + 1 - region.start : 0);
    source->line_end = base + (uint32_t)((end ? end : text_end(region)) - region.start);
  }
  return source_text(source, source->line_start, source->line_end);
}

Location source_locate(Source *source, uint32_t offset) {
  uint32_t base = 0;
  Text region = region_of(source, offset, &base);
  Checkpoints *checkpoints = base ? &source->flat_checkpoints : &source->checkpoints;
  const LineMarker *found = marker_before(base ? &source->flat_markers : &source->markers, offset);
  LineMarker marker = found ? *found : (LineMarker){base, 1, source->name};
  uint32_t lines = newlines_before(checkpoints, region.start, offset - base) -
                   newlines_before(checkpoints, region.start, marker.offset - base);
  // An expansion's columns are not the user's.
  uint32_t column = base ? 1 : offset + 1 - (uint32_t)(source_line(source, offset).start - region.start);
  return (Location){marker.file, marker.line + lines, column};
}

void buffer_line_marker(Buffer *buffer, Location location) {
  buffer_string(buffer, "# ");
  buffer_integer(buffer, location.line);
  buffer_string(buffer, " ");
  buffer_quoted(buffer, location.file);
  buffer_string(buffer, "\n");
}

void source_free(Source *source) {
  VECTOR_FREE(source->flat);
  VECTOR_FREE(source->expansions);
  VECTOR_FREE(source->markers);
  VECTOR_FREE(source->flat_markers);
  VECTOR_FREE(source->included_files);
  VECTOR_FREE(source->checkpoints);
  VECTOR_FREE(source->flat_checkpoints);
  arena_free(&source->arena);
}
