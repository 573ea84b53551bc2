#include "check/directive.h"

enum { LONGEST_NAME = 40 };

// The first record for an item at or past `item`.
static const UnwindOperands *find_record(const Section *section, uint32_t item) {
  size_t low = 0;
  for (size_t high = section->unwind_operands.count; low < high;) {
    size_t middle = (low + high) / 2;
    if (section->unwind_operands.items[middle].item < item) low = middle + 1;
    else high = middle;
  }
  return &section->unwind_operands.items[low];
}

Directives directives_of(const Procedure *procedure, UnwindFamily family, Arena *arena) {
  const Function *function = procedure->function;
  Directives directives = {.procedure = procedure, .arena = arena};
  if (!function->region_end) return directives;
  const UnwindOperands *record = find_record(function->section, function->region_start);
  const UnwindOperands *end = find_record(function->section, function->region_end);
  Directive *directive = arena_allocate(arena, (size_t)(end - record) * sizeof *directive);
  directives.next = directive;
  for (; record < end; record++) {
    const Item *item = &function->section->items.items[record->item];
    if (item->unwind.family != family) continue;
    Text text = item_text(procedure->program, item);
    Text name = text_fold(text_take_word(&text), arena_allocate(arena, LONGEST_NAME), LONGEST_NAME);
    *directive++ = (Directive){name, text, record->operands, record->count, record->item, item->unwind.role};
  }
  directives.end = directive;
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
