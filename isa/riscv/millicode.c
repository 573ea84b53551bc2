// The routines of -msave-restore, which build and remove their caller's frame.
#include "isa/numbering.h"
#include "isa/riscv/riscv.h"

bool riscv_describe_millicode(Text name, uint8_t word_size, Mode mode, Description *description) {
  static const char *const prefixes[] = {"__riscv_save_", "__riscv_restore_"};
  for (size_t restores = 0; restores < COUNT_OF(prefixes); restores++) {
    if (!text_starts_with(name, prefixes[restores])) continue;
    int count = register_number(text_skip(name, strlen(prefixes[restores])), 13);
    if (count >= 0) riscv_act_as_millicode(restores, (unsigned)count, word_size, mode, description);
    return count >= 0;
  }
  return false;
}

// What a function does to ra and the s registers.
typedef struct {
  RegisterSet written;
  bool writes_unsaved; // it writes one that it has not itself stored
} Usage;

static Usage find_usage(const InstructionList *list) {
  Usage usage = {0};
  RegisterSet stored = 0, followed = RISCV_S_REGISTERS | REGISTER_BIT(RA);
  for (size_t i = 0; i < list->count; i++) {
    const Operation *operation = list->items[i].operation;
    RegisterSet written = operation->clobbers;
    if (operation->flow == FLOW_CALL && operation->form != FORM_SIDE_CALL) written |= REGISTER_BIT(RA);
    for (size_t j = 0; j < operation->effect_count; j++) {
      const Effect *effect = &operation->effects[j];
      if (effect->reg == NO_REGISTER || effect->kind == EFFECT_COMPARE) continue;
      *(effect->kind == EFFECT_STORE ? &stored : &written) |= REGISTER_BIT(effect->reg);
    }
    usage.written |= written & followed;
    usage.writes_unsaved |= (written & followed & ~stored) != 0;
  }
  return usage;
}

static bool leaves_for_unnamed_code(const Instruction *instruction) {
  return instruction->target == NO_INSTRUCTION && !instruction->symbol &&
         (instruction->operation->flags & OPERATION_RELATIVE);
}

static void become_millicode(InstructionList *list, Instruction *instruction, bool restores, unsigned count) {
  Description description;
  description_start(&description);
  riscv_act_as_millicode(restores, count, list->target->isa->word_size, 0, &description);
  instruction->operation = description_keep(&description, list->arena);
  instruction->operand = 0;
}

// In data words the routines have no names. A function that calls through t0, and then destroys registers
// that it has not stored, has had them saved; N follows from the highest that it writes, as it did for the
// compiler. Such a function makes no tail call but the one that restores.
void riscv_refine(InstructionList *list) {
  Instruction *save = list->items, *end = list->items + list->count;
  while (save < end && save->operation->flow != FLOW_CALL) save++;
  if (save == end || save->operation->form != FORM_SIDE_CALL || !leaves_for_unnamed_code(save)) return;
  Usage usage = find_usage(list);
  if (!usage.writes_unsaved) return;
  unsigned count = riscv_saved_count(usage.written);
  become_millicode(list, save, false, count);
  for (Instruction *instruction = list->items; instruction < end; instruction++)
    if (instruction->operation->flow == FLOW_JUMP && leaves_for_unnamed_code(instruction))
      become_millicode(list, instruction, true, count);
}
