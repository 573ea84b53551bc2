#include "lexer/data_run.h"

static const char *skip_name(const char *text) {
  while (is_name_character(*text)) text++;
  return text;
}

// The padding after the text stops this in time.
static bool opens_with(const char *line, Text opening) {
  for (size_t done = 0;; done += 8) {
    uint64_t difference = load_word(line + done) ^ load_word(opening.start + done);
    if (opening.length - done <= 8) return difference << (64 - 8 * (opening.length - done)) == 0;
    if (difference) return false;
  }
}

// Returns the end of the line's last value, or NULL if the line holds anything but numbers.
static const char *convert_values(const char *text, uint8_t width, bool big_endian, ByteVector *bytes) {
  for (;; text = skip_blanks(text + 1)) {
    bool negative = *text == '-';
    if (!is_digit(text[negative])) return NULL;
    Number number;
    const char *end = number_read(text + negative, &number);
    if (negative) number = (Number){0 - number.low, ~number.high + (number.low == 0)};
    bytes_append_number(bytes, number, width, big_endian);
    if (*end == '\n') return end;
    text = skip_blanks(end);
    if (*text != ',') return *text == '\n' ? end : NULL;
  }
}

const char *data_run_convert(Text opening, uint8_t width, bool big_endian, ByteVector *bytes, DataRun *run) {
  ByteVector local = *bytes; // so that byte stores cannot alias it
  const char *line = opening.start;
  const char *last_end = NULL;
  size_t first_length = 0;
  bool uniform = true;
  do {
    size_t before = local.count;
    const char *end = convert_values(line + opening.length, width, big_endian, &local);
    if (!end) {
      local.count = before;
      break;
    }
    const char *next = skip_blanks(end) + 1;
    if (!last_end) first_length = (size_t)(next - line);
    uniform &= (size_t)(next - line) == first_length && local.count - before == width;
    last_end = end;
    line = next;
  } while (opens_with(line, opening));
  if (last_end) {
    Text text = text_between(skip_blanks(opening.start), last_end);
    *run =
        (DataRun){text, (uint32_t)(local.count - bytes->count), uniform ? (uint32_t)first_length : 0, width};
  }
  *bytes = local;
  return line;
}

#define FOUR(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static bool is_data_directive(const char *text) {
  if (*text != '.') return false;
  switch ((uint32_t)load_word(text + 1)) {
  case FOUR('2', 'b', 'y', 't'):
  case FOUR('4', 'b', 'y', 't'):
  case FOUR('8', 'b', 'y', 't'):
  case FOUR('a', 's', 'c', 'i'):
  case FOUR('b', 'y', 't', 'e'):
  case FOUR('h', 'w', 'o', 'r'):
  case FOUR('l', 'o', 'n', 'g'):
  case FOUR('o', 'c', 't', 'a'):
  case FOUR('q', 'u', 'a', 'd'):
  case FOUR('s', 'h', 'o', 'r'):
  case FOUR('s', 'l', 'e', 'b'):
  case FOUR('s', 't', 'r', 'i'):
  case FOUR('u', 'l', 'e', 'b'):
  case FOUR('v', 'a', 'l', 'u'):
  case FOUR('w', 'o', 'r', 'd'):
  case FOUR('x', 'w', 'o', 'r'): return true;
  default: return false;
  }
}

static bool defines_private_name(const char *text) {
  if (text[*text == '.'] != 'L') return false;
  text = skip_blanks(skip_name(text));
  return *text == '=' || (*text == ':' && *skip_blanks(text + 1) == '\n');
}

// Whether a data directive's values name a symbol that is not private.
static bool names_symbol(const char *directive, const char *end) {
  const char *text = skip_blanks(skip_name(directive));
  if (is_digit(*text) && line_find_stop(text, ',') == end && line_find_stop(text, '+') == end) return false;
  while (text < end) {
    if (is_name_character(*text) && !is_digit(*text) && !(text[0] == '.' && text[1] == 'L')) return true;
    text = is_name_character(*text) ? skip_name(text) : text + 1;
  }
  return false;
}

const char *data_run_skip(const char *line, char separator, bool private_names, bool stops_at_symbols) {
  for (;;) {
    const char *text = *line == '.' ? line : skip_blanks(line);
    if (!is_data_directive(text) && *text != '\n' && !(private_names && defines_private_name(text)))
      return line;
    const char *stop = line_find_stop(line, separator);
    // A string that is not closed goes on in the next line.
    bool is_string = text[1] == 'a' || (text[1] == 's' && text[2] == 't');
    if (*stop != '\n' || (is_string && *text == '.' && stop[-1] != '"')) return line;
    if (stops_at_symbols && !is_string && names_symbol(text, stop)) return line;
    line = stop + 1;
  }
}

static const char *next_lead(const char *lead) {
  const char *stop = line_find_stop(lead + 1, ',');
  return *stop == ',' ? stop : skip_blanks(stop + 1);
}

void data_run_seek(Text run, uint32_t stride, uint32_t index, RunCursor *cursor) {
  if (stride || !cursor->lead) {
    cursor->index = stride ? index : 0;
    cursor->lead = run.start + (size_t)cursor->index * stride;
  }
  for (; cursor->index < index; cursor->index++) cursor->lead = next_lead(cursor->lead);
  const char *stop = line_find_stop(cursor->lead + 1, ',');
  cursor->closes_statement = stop >= text_end(run) || *stop != ',';
  cursor->end = text_end(text_trim(text_between(cursor->lead, stop < text_end(run) ? stop : text_end(run))));
}
