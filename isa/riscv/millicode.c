// Code that is called through t0: the routines of -msave-restore, which build and remove their caller's
// frame, and the fragments that clang's outliner makes.
#include "isa/numbering.h"
#include "isa/riscv/riscv.h"

static int number_after(Text name, const char *prefix) {
  return text_starts_with(name, prefix) ? register_number(text_skip(name, strlen(prefix)), 13) : -1;
}

bool riscv_describe_millicode(Text name, uint8_t word_size, Mode mode, Description *description) {
  int saved = number_after(name, "__riscv_save_"), restored = number_after(name, "__riscv_restore_");
  if (saved < 0 && restored < 0) return false;
  riscv_act_as_millicode(saved < 0, (unsigned)(saved < 0 ? restored : saved), word_size, mode, description);
  return true;
}

// What a function does to ra and the s registers.
typedef struct {
  RegisterSet written;
  bool writes_unsaved; // it writes one that it has not itself stored
  bool is_relaxed;     // it goes through gp, so the linker may have deleted the only write of a register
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
      usage.is_relaxed |= effect->base == GP;
      if (effect->reg == NO_REGISTER || effect->kind == EFFECT_COMPARE) continue;
      *(effect->kind == EFFECT_STORE ? &stored : &written) |= REGISTER_BIT(effect->reg);
    }
    usage.written |= written & followed;
    usage.writes_unsaved |= (written & followed & ~stored) != 0;
  }
  return usage;
}

static bool leaves_by_number(const Instruction *instruction) {
  return instruction->target == NO_INSTRUCTION && !instruction->symbol &&
         (instruction->operation->flags & OPERATION_RELATIVE);
}

static void replace(InstructionList *list, size_t index, const Description *description) {
  list->items[index].operation = description_keep(description, list->arena);
}

static bool is_restore(const Instruction *instruction) {
  return instruction->operation->flow == FLOW_JUMP && leaves_by_number(instruction);
}

// In libgcc for rv64gc, how far the routine that restores lies past the one that saves tells which pair they
// are.
static bool fits_libgcc(const InstructionList *list, const Instruction *save, int count) {
  static const int8_t distances[] = {42, 54, 58, 62, 66, 70, 74};
  for (const Instruction *jump = list->items; jump < list->items + list->count; jump++)
    if (is_restore(jump) && list->target->isa->word_size == 8)
      return (int64_t)(jump->address - save->address) + jump->operand - save->operand == distances[count / 2];
  return false;
}

enum { NOT_A_SAVE = -1, UNKNOWN_COUNT = -2 };

// In data words the routines have no names, unless they are in the file too. A function that calls through
// t0, and then destroys registers that it has not stored, has had them saved. N follows from the highest that
// it writes, as it did for the compiler, and one routine serves all N with a frame of the same size.
static int find_saved_count(const InstructionList *list, size_t call) {
  Text name = list->callee_of(list, call);
  if (name.length) return number_after(name, "__riscv_save_");
  Usage usage = find_usage(list);
  if (!usage.writes_unsaved) return NOT_A_SAVE;
  int count = (int)riscv_saved_count(usage.written) | (16 / list->target->isa->word_size - 1);
  if (count > 12) count = 12;
  return !usage.is_relaxed || fits_libgcc(list, &list->items[call], count) ? count : UNKNOWN_COUNT;
}

// A function that saves this way makes no tail call but the one that restores.
static void refine_save_and_restores(InstructionList *list) {
  size_t call = 0;
  while (call < list->count && list->items[call].operation->flow != FLOW_CALL) call++;
  if (call == list->count || list->items[call].operation->form != FORM_SIDE_CALL ||
      !leaves_by_number(&list->items[call]))
    return;
  int count = find_saved_count(list, call);
  if (count == UNKNOWN_COUNT) list->items[call].operation = &unreadable_operation;
  if (count < 0) return;
  for (size_t i = 0; i < list->count; i++) {
    if (i != call && !is_restore(&list->items[i])) continue;
    Description description;
    description_start(&description);
    riscv_act_as_millicode(i != call, (unsigned)count, list->target->isa->word_size, 0, &description);
    replace(list, i, &description);
  }
}

// Such code works on its caller's registers, so none is its to preserve.
static const Convention side_convention = {
    .name = "sysv", .stack_pointer = SP, .return_address = T0, .scratch = RISCV_SCRATCH | REGISTER_BIT(RA)};

// A function that ends in `jr t0`, and never sets t0, was given its return address there.
static void refine_side_return(InstructionList *list) {
  size_t end = list->count;
  while (end && (list->items[end - 1].operation->flags & OPERATION_PADDING)) end--;
  if (!end || list->items[end - 1].operation->flow != FLOW_INDIRECT ||
      list->items[end - 1].operation->via != T0)
    return;
  for (size_t i = 0; i < end; i++)
    if (operation_writes(list->items[i].operation, T0) || list->items[i].operation->flow == FLOW_CALL) return;
  Description description;
  description_from(&description, list->items[end - 1].operation);
  description.operation.flow = FLOW_RETURN;
  replace(list, end - 1, &description);
  list->convention = &side_convention;
}

void riscv_refine_millicode(InstructionList *list) {
  refine_save_and_restores(list);
  refine_side_return(list);
}
