// The directives that bear on where code is and what it is called. All others pass through.
#include "parser/builder.h"

enum { LONGEST_NAME = 40 };

static bool ignore(Builder *builder, const Statement *statement, int argument) {
  (void)builder, (void)statement, (void)argument;
  return false;
}

enum { FACT_IDENTIFICATION, FACT_SOURCE, FACT_CFI_SECTIONS, FACT_LINK_ONCE };

static bool note_fact(Builder *builder, const Statement *statement, int fact) {
  Program *program = builder->program;
  if (fact == FACT_IDENTIFICATION)
    program->identification = text_unquote(builder_keep(builder, statement, statement->arguments));
  if (fact == FACT_SOURCE && text_starts_with(statement->arguments, "\"") && !builder->reader.depth)
    program->renaming_offset = statement_offset(statement, statement->arguments.start);
  program->names_its_source |= fact == FACT_SOURCE;
  program->chooses_cfi_sections |= fact == FACT_CFI_SECTIONS;
  builder_section(builder)->link_once |= fact == FACT_LINK_ONCE;
  return false;
}

// Its operands are an instruction's, which only the ISA can read.
static bool take_as_mnemonic(Builder *builder, const Statement *statement, int argument) {
  (void)argument;
  mnemonic_take(builder, statement);
  return true;
}

typedef struct {
  const char *name;
  Directive *handler;
  int argument;
} DirectiveRow;

static const DirectiveRow rows[] = {
    {".loc", ignore, 0},
    {".local", ignore, 0},
    {".hidden", ignore, 0},
    {".comm", ignore, 0},
    {".scl", ignore, 0},
    {".ident", note_fact, FACT_IDENTIFICATION},
    {".file", note_fact, FACT_SOURCE},
    {".cfi_sections", note_fact, FACT_CFI_SECTIONS},
    {".linkonce", note_fact, FACT_LINK_ONCE},
    {".subsections_via_symbols", foreign_unless_format, FORMAT_MACHO},
    {".build_version", foreign_unless_format, FORMAT_MACHO},

    {".section", section_directive, SWITCH_PLAIN},
    {".sect", section_directive, SWITCH_PLAIN},
    {".pushsection", section_directive, SWITCH_PUSH},
    {".popsection", section_return, RETURN_POP},
    {".previous", section_return, RETURN_PREVIOUS},
    {".subsection", section_subsection, 0},
    {".struct", section_absolute, 0},
    {".offset", section_absolute, 0},
    {".text", section_by_own_name, true},
    {".data", section_by_own_name, false},
    {".bss", section_by_own_name, false},
    {".rodata", section_by_own_name, false},
    {".rdata", section_by_own_name, false},
    {".sdata", section_by_own_name, false},
    {".sbss", section_by_own_name, false},
    {".const", section_by_own_name, false},
    {".const_data", section_by_own_name, false},
    {".static_data", section_by_own_name, false},
    {".cstring", section_by_own_name, false},
    {".literal4", section_by_own_name, false},
    {".literal8", section_by_own_name, false},
    {".literal16", section_by_own_name, false},
    {".mod_init_func", section_by_own_name, false},
    {".non_lazy_symbol_pointer", section_by_own_name, false},

    {".set", definition_set, 0},
    {".equ", definition_set, 0},
    {".equiv", definition_set, 0},
    {".eqv", definition_set, 0},
    {".thumb_set", definition_set, 0},
    {".thumb_func", definition_thumb_function, 0},
    {".globl", definition_flag, SYMBOL_GLOBAL},
    {".global", definition_flag, SYMBOL_GLOBAL},
    {".weak", definition_flag, SYMBOL_GLOBAL},
    {".private_extern", definition_flag, SYMBOL_GLOBAL},
    {".alt_entry", definition_flag, SYMBOL_ALTERNATE},
    {".type", definition_type, 0},
    {".size", definition_size, 0},
    {".def", definition_coff, true},
    {".endef", definition_coff, false},

    {".byte", data_values, 1},
    {".dc.b", data_values, 1},
    {".2byte", data_values, 2},
    {".short", data_values, 2},
    {".hword", data_values, 2},
    {".half", data_values, 2},
    {".value", data_values, 2},
    {".dc.w", data_values, 2},
    {".4byte", data_values, 4},
    {".long", data_values, 4},
    {".int", data_values, 4},
    {".dc.l", data_values, 4},
    {".8byte", data_values, 8},
    {".quad", data_values, 8},
    {".xword", data_values, 8},
    {".dword", data_values, 8},
    {".octa", data_values, 16},
    {".word", data_values, WIDTH_OF_WORD},
    {".dc.a", data_values, WIDTH_OF_ADDRESS},
    {".inst", data_instructions, 0},
    {".inst.n", data_instructions, 2},
    {".inst.w", data_instructions, 4},
    {".insn", take_as_mnemonic, 0},
    {".ascii", data_strings, false},
    {".asciz", data_strings, true},
    {".string", data_strings, true},
    {".fill", data_fill, 0},
    {".skip", data_skip, 0},
    {".space", data_skip, 0},
    {".zero", data_skip, 0},
    {".nops", data_skip, 0},
    {".org", data_origin, 0},
    {".align", data_align, ALIGN_BY_TARGET},
    {".balign", data_align, ALIGN_BYTES},
    {".balignw", data_align, ALIGN_BYTES},
    {".balignl", data_align, ALIGN_BYTES},
    {".p2align", data_align, ALIGN_POWER},
    {".p2alignw", data_align, ALIGN_POWER},
    {".p2alignl", data_align, ALIGN_POWER},
    {".incbin", data_opaque, 0},
    {".base64", data_opaque, 0},
    {".uleb128", data_opaque, 0},
    {".sleb128", data_opaque, 0},
    {".float", data_opaque, 0},
    {".single", data_opaque, 0},
    {".double", data_opaque, 0},
    {".tfloat", data_opaque, 0},
    {".string16", data_opaque, 0},
    {".string32", data_opaque, 0},
    {".rva", data_opaque, 0},
    {".gpword", data_opaque, 0},
    {".ltorg", data_opaque, 0},
    {".pool", data_opaque, 0},
};

static NameTable row_table = NAME_TABLE(rows);

bool directive_take(Builder *builder, const Statement *statement) {
  char room[LONGEST_NAME];
  Text name = text_fold(statement->word, room, sizeof room);
  const Isa *isa = builder->program->target->isa;
  if (isa->directive && isa->directive(name, statement->arguments, &builder->mode)) return false;
  const DirectiveRow *row = name_table_find(&row_table, name);
  if (row) return row->handler(builder, statement, row->argument);
  if (names_contain(isa->instruction_directives, name)) return take_as_mnemonic(builder, statement, 0);
  if (tables_take_directive(builder, name, statement)) return true;
  foreign_check_directive(builder, name, statement);
  return false;
}
