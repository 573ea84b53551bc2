// Which section each statement goes to, and what kind of section that is.
#include "parser/builder.h"

enum { SECTION_START_ALIGNMENT = 1 << 30 };

static bool is_or_extends(Text name, const char *stem) {
  if (!text_starts_with(name, stem)) return false;
  Text rest = text_skip(name, strlen(stem));
  return !rest.length || rest.start[0] == '.' || rest.start[0] == '$';
}

// `attributes` is whatever follows the name in its `.section`.
static unsigned kind_of(Text name, Text attributes) {
  if (is_or_extends(name, ".text") || text_is(name, ".init") || text_is(name, ".fini") ||
      text_starts_with(name, ".gnu.linkonce.t.") || text_contains(attributes, "pure_instructions"))
    return SECTION_CODE;
  if (text_starts_with(name, ".debug") || text_starts_with(name, "__DWARF,")) return SECTION_DEBUG;
  if (text_is(name, ".eh_frame") || text_is(name, "__TEXT,__eh_frame") || is_or_extends(name, ".pdata"))
    return SECTION_EH_FRAME;
  if (is_or_extends(name, ".gcc_except_table") || text_is(name, "__TEXT,__gcc_except_tab") ||
      is_or_extends(name, ".xdata") || is_or_extends(name, ".ARM.extab"))
    return SECTION_EXCEPTIONS;
  if (text_contains(attributes, "#execinstr")) return SECTION_CODE;
  Text flags = text_take_field(&attributes);
  return text_starts_with(flags, "\"") && text_contains(flags, "x") ? SECTION_CODE : SECTION_DATA;
}

static void make_current(Builder *builder, SectionPair sections) {
  static const RunPolicy policies[] = {
      [SECTION_CODE] = RUNS_CONVERT,          [SECTION_DATA] = RUNS_SKIP,
      [SECTION_DEBUG] = RUNS_SKIP_WITH_NAMES, [SECTION_EH_FRAME] = RUNS_NONE,
      [SECTION_EXCEPTIONS] = RUNS_NONE,       [SECTION_ABSOLUTE] = RUNS_NONE,
  };
  builder->sections = sections;
  builder->table_jump = NULL;
  builder->program->uses_subsections |=
      sections.current->kind == SECTION_CODE && sections.current->subsection;
  builder->reader.runs = policies[sections.current->kind];
  builder->reader.reads_mentions = builder_needs_mentions(builder);
  builder->reader.code_bytes = &sections.current->bytes;
}

static Text keep(Builder *builder, Text text) {
  return (Text){arena_string(&builder->program->arena, text.start, text.length), text.length};
}

// Sections of one name are distinct if their groups are.
static void enter(Builder *builder, const Section *wanted) {
  Buffer *key = &builder->section_key;
  key->count = 0;
  buffer_append(key, wanted->name);
  buffer_string(key, "\n");
  buffer_integer(key, wanted->subsection);
  for (size_t i = 0; i < wanted->comdat.length; i++)
    if (!is_blank(wanted->comdat.start[i])) VECTOR_PUSH(*key, wanted->comdat.start[i]);
  TableEntry *entry = table_enter(&builder->section_table, buffer_text(key));
  if (!entry->value) {
    Section *section = arena_allocate(&builder->program->arena, sizeof *section);
    entry->key = keep(builder, buffer_text(key)).start;
    entry->value = section;
    *section = (Section){.name = {entry->key, wanted->name.length},
                         .kind = wanted->kind,
                         .subsection = wanted->subsection,
                         .comdat = keep(builder, wanted->comdat),
                         .alignment = wanted->subsection ? 1 : SECTION_START_ALIGNMENT};
    VECTOR_PUSH(builder->program->sections, section);
  }
  make_current(builder, (SectionPair){entry->value, builder_section(builder)});
}

void section_enter(Builder *builder, Text name) {
  enter(builder, &(Section){.name = name, .kind = kind_of(name, text_of(""))});
}

static int64_t subsection_number(Builder *builder, const Statement *statement, Text text) {
  int64_t number = 0;
  return text.length && builder_evaluate(builder, text, statement->offset, &number) ? number : 0;
}

// Mach-O names a segment and a section.
static Text take_name(Builder *builder, const Statement *statement, Text *rest, Buffer *room) {
  Text name = text_unquote(text_take_field(rest));
  bool is_segment = text_is(name, "__TEXT") || text_is(name, "__DATA");
  if (is_segment) foreign_unless_format(builder, statement, FORMAT_MACHO);
  if (builder->program->target->format != FORMAT_MACHO) return name;
  Text section = text_take_field(rest);
  buffer_format(room, "%.*s,%.*s", TEXT_FORMAT(name), TEXT_FORMAT(section));
  return text_is(buffer_text(room), "__TEXT,__text") ? text_of(".text") : buffer_text(room);
}

static Text group_of(const Builder *builder, Text attributes) {
  ObjectFormat format = builder->program->target->format;
  text_take_field(&attributes);
  if (format == FORMAT_ELF) text_take_field(&attributes);
  return format == FORMAT_MACHO ? text_of("") : attributes;
}

bool section_directive(Builder *builder, const Statement *statement, int how) {
  if (how == SWITCH_PUSH) VECTOR_PUSH(builder->section_stack, builder->sections);
  Buffer room = {0};
  Text rest = statement->arguments;
  Section wanted = {.name = take_name(builder, statement, &rest, &room)};
  if (how == SWITCH_PUSH && rest.length && is_digit(rest.start[0]))
    wanted.subsection = subsection_number(builder, statement, text_take_field(&rest));
  wanted.kind = kind_of(wanted.name, rest);
  wanted.comdat = group_of(builder, rest);
  enter(builder, &wanted);
  VECTOR_FREE(room);
  return true;
}

bool section_by_own_name(Builder *builder, const Statement *statement, int is_code) {
  Section wanted = {.name = text_of(is_code ? ".text" : ".data"),
                    .kind = is_code ? SECTION_CODE : SECTION_DATA};
  wanted.subsection = subsection_number(builder, statement, statement->arguments);
  enter(builder, &wanted);
  return true;
}

bool section_subsection(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  Section wanted = *builder_section(builder);
  wanted.subsection = subsection_number(builder, statement, statement->arguments);
  enter(builder, &wanted);
  return true;
}

bool section_return(Builder *builder, const Statement *statement, int how) {
  SectionPair now = builder->sections;
  builder->program->uses_previous |= how == RETURN_PREVIOUS && text_is_folded(statement->word, ".previous");
  if (how == RETURN_PREVIOUS && now.previous) make_current(builder, (SectionPair){now.previous, now.current});
  if (how == RETURN_POP && builder->section_stack.count)
    make_current(builder, builder->section_stack.items[--builder->section_stack.count]);
  return true;
}

// `.struct`: labels are numbers, counted from its argument.
bool section_absolute(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  enter(builder, &(Section){.name = text_of("*ABS*"), .kind = SECTION_ABSOLUTE});
  builder_section(builder)->address = (uint64_t)subsection_number(builder, statement, statement->arguments);
  return true;
}
