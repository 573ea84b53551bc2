// Keeps the return address of a call that never returns inside the call's own range, where padding allows.
#include "emit/seh/x64.h"

static bool is_call(const Procedure *procedure, size_t index) {
  return procedure->instructions[index].operation->flow == FLOW_CALL && row_is_known(procedure->rows[index]);
}

static bool is_padding(const Procedure *procedure, size_t index) {
  if (index >= procedure->count) return false;
  const Instruction *instruction = &procedure->instructions[index];
  return (instruction->operation->flags & OPERATION_PADDING) && !(instruction->flags & INSTRUCTION_AFTER_GAP);
}

static bool may_be_empty(const Instruction *instruction) {
  return (instruction->flags & INSTRUCTION_FILL) && !instruction->size;
}

// Whether the row that follows a call is that of other code.
static bool frame_changes_after(const Procedure *procedure, size_t call) {
  const Row *here = procedure->rows[call], *there = procedure->rows[call + 1];
  if (here == there) return false;
  if (here->stack_offset != there->stack_offset && there->stack_offset != UNKNOWN_OFFSET) return true;
  return (procedure->instructions[call].flags & INSTRUCTION_NO_RETURN) && !rows_agree(here, there);
}

static const bool *find_targets(const Procedure *procedure, Arena *arena) {
  bool *is_target = arena_zeroed(arena, procedure->count);
  for (size_t i = 0; i < procedure->count; i++)
    if (procedure->instructions[i].target != NO_INSTRUCTION)
      is_target[procedure->instructions[i].target] = true;
  return is_target;
}

Procedure x64_claim_padding(const Procedure *procedure, Arena *arena) {
  Procedure padded = *procedure;
  const Row **rows = NULL;
  const bool *is_target = NULL;
  for (size_t call = procedure->first; call + 1 < procedure->end; call++) {
    if (!is_call(procedure, call) || !is_padding(procedure, call + 1) ||
        !frame_changes_after(procedure, call))
      continue;
    if (!rows) {
      padded.rows = rows = arena_copy(arena, procedure->rows, procedure->count * sizeof *rows);
      is_target = find_targets(procedure, arena);
    }
    for (size_t i = call + 1; i + 1 < procedure->end && is_padding(procedure, i) && !is_target[i]; i++) {
      rows[i] = NULL;
      if (!may_be_empty(&procedure->instructions[i])) break;
    }
  }
  return padded;
}

size_t x64_padded_end(const Procedure *procedure) {
  size_t end = procedure->end;
  if (!is_call(procedure, end - 1)) return end;
  while (is_padding(procedure, end))
    if (!may_be_empty(&procedure->instructions[end++])) break;
  return end;
}

bool x64_return_address_strays(const Procedure *procedure, size_t index) {
  if (!is_call(procedure, index)) return false;
  size_t next = index + 1;
  if (next < procedure->end && procedure->rows[next])
    return !(procedure->instructions[next].flags & INSTRUCTION_AFTER_GAP) &&
           frame_changes_after(procedure, index);
  for (; is_padding(procedure, next) && (next >= procedure->end || !procedure->rows[next]); next++)
    if (!may_be_empty(&procedure->instructions[next])) return false;
  return true;
}
