// Text for another target would be misread, not refused, as unknown statements pass through.
#include "parser/builder.h"

static const Problem wrong_target = {SEVERITY_ERROR, "wrong-target",
                                     "Name the target with --target, as in --target aarch64-linux-gnu."};

void foreign_fail(Builder *builder, uint32_t offset, Text evidence) {
  enum { SHOWN = 60 };
  if (evidence.length > SHOWN) evidence.length = SHOWN;
  reader_fail(&builder->reader, &wrong_target, offset, "`%.*s` is not for %s; is --target missing?",
              TEXT_FORMAT(evidence), builder->program->target->triple);
}

void foreign_note_instruction(Builder *builder, const Statement *statement, unsigned origin) {
  if (origin == FOREIGN) foreign_fail(builder, statement->offset, statement->text);
  if (!builder->odd_count++) builder->first_odd_offset = statement->offset;
}

void foreign_finish(Builder *builder) {
  if (builder->odd_count < 2 || 3 * builder->odd_count <= builder->instruction_count) return;
  Text line = source_line(builder->program->source, builder->first_odd_offset);
  foreign_fail(builder, builder->first_odd_offset, text_trim(line));
}

bool foreign_unless_format(Builder *builder, const Statement *statement, int format) {
  if ((int)builder->program->target->format != format)
    foreign_fail(builder, statement->offset, statement->text);
  return false;
}

void foreign_check_directive(Builder *builder, Text name, const Statement *statement) {
  if (names_contain(builder->program->target->isa->telltales, name)) return;
  for (const Isa *const *isa = all_isas; *isa; isa++)
    if (names_contain((*isa)->telltales, name)) foreign_fail(builder, statement->offset, statement->word);
}

// Data words say nothing of their ISA, but an image writer's blanket rule names its frame pointer.
void foreign_check_cfi_register(Builder *builder, const Statement *statement) {
  if (builder->checked_cfi_register) return;
  builder->checked_cfi_register = true;
  const Isa *isa = builder->program->target->isa;
  Text rest = statement->arguments;
  Text name = text_take_field(&rest);
  Operand value = builder_expression(builder, name, statement->offset);
  if (!value.symbol || isa->classify_name(name, builder->mode).reg.size) return;
  Buffer prefixed = {0};
  buffer_format(&prefixed, "%%%.*s", TEXT_FORMAT(name));
  if (!isa->classify_name(buffer_text(&prefixed), builder->mode).reg.size)
    foreign_fail(builder, statement->offset, statement->text);
  VECTOR_FREE(prefixed);
}
