#include "check/directive.h"

enum { LONGEST_NAME = 40 };

static void read_operands(Directive *directive, OperandParser *parser, Mode mode, Arena *arena) {
  VECTOR(Operand) all = {0};
  Text rest = directive->arguments;
  while (rest.length) {
    Operands operands;
    Text field = rest;
    if (rest.start[0] == '{') rest.length = 0;
    else field = text_take_field(&rest);
    parse_operands(parser, field, mode, &operands);
    VECTOR_PUSH(all, operands.count ? operands.items[0] : (Operand){.flags = OPERAND_OPAQUE});
  }
  directive->operand_count = all.count;
  if (all.count) directive->operands = arena_copy(arena, all.items, all.count * sizeof(Operand));
  VECTOR_FREE(all);
}

Directives directives_of(const Procedure *procedure, UnwindFamily family, Arena *arena) {
  const Function *function = procedure->function;
  VECTOR(Directive) all = {0};
  OperandParser *parser = operand_parser_create(procedure->program->target, NULL);
  for (uint32_t i = function->region_start; i < function->region_end; i++) {
    const Item *item = &function->section->items.items[i];
    if (item->kind != ITEM_UNWIND || item->unwind.family != family) continue;
    Directive directive = {
        .arguments = item_text(procedure->program, item), .item = i, .role = item->unwind.role};
    Text name = text_take_word(&directive.arguments);
    directive.name = text_fold(name, arena_allocate(arena, LONGEST_NAME), LONGEST_NAME);
    read_operands(&directive, parser, item->mode, arena);
    VECTOR_PUSH(all, directive);
  }
  operand_parser_free(parser);
  Directives directives = {.procedure = procedure, .arena = arena};
  if (all.count) {
    directives.next = arena_copy(arena, all.items, all.count * sizeof(Directive));
    directives.end = directives.next + all.count;
  }
  VECTOR_FREE(all);
  return directives;
}

const Directive *directives_take(Directives *directives, size_t index) {
  if (directives->next == directives->end) return NULL;
  return directives->next->item < directives->procedure->instructions[index].item ? directives->next++ : NULL;
}

bool directive_number(const Directive *directive, size_t position, int32_t *number) {
  if (position >= directive->operand_count || !operand_is_number(&directive->operands[position]))
    return false;
  *number = (int32_t)directive->operands[position].constant;
  return *number == directive->operands[position].constant;
}

static Text without_sigil(Text name) {
  return text_starts_with(name, "%") || text_starts_with(name, "$") ? text_skip(name, 1) : name;
}

// Unwind directives take a register's name with or without its `%`, and name the return address too.
uint8_t directive_register(const Directive *directive, size_t position, const Target *target) {
  if (position >= directive->operand_count) return NO_REGISTER;
  const Operand *operand = &directive->operands[position];
  if (operand_is_register(operand) && operand->base.number != NO_REGISTER) return operand->base.number;
  Text rest = directive->arguments;
  for (size_t i = 0; i < position; i++) text_take_field(&rest);
  Text name = without_sigil(text_trim(text_take_field(&rest)));
  for (uint8_t reg = 0; reg < target->isa->register_count; reg++)
    if (text_is_folded(name, without_sigil(text_of(target->isa->register_names[reg])).start)) return reg;
  return NO_REGISTER;
}
