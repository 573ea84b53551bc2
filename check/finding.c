#include "check/finding.h"

void report_finding(Splicer *splicer, const Procedure *procedure, size_t index, const Problem *problem,
                    Text text) {
  const Instruction *instruction = &procedure->instructions[index];
  const Function *function = procedure->function;
  // A line of data words holds several instructions, so the distance from the label tells them apart.
  Buffer distance = {0};
  uint64_t bytes = instruction->address - function->section->items.items[function->first_item].address;
  if ((instruction->flags & INSTRUCTION_WORDS) && bytes && bytes <= INT32_MAX)
    buffer_format(&distance, "+%#x", (unsigned)bytes);
  splice_warn(splicer, problem, procedure_offset(procedure, index), "in '%.*s'%.*s, %.*s",
              TEXT_FORMAT(function_name(function)), TEXT_FORMAT(buffer_text(&distance)), TEXT_FORMAT(text));
  VECTOR_FREE(distance);
}

void buffer_registers(Buffer *buffer, RegisterSet registers, const Isa *isa) {
  int left = __builtin_popcountll(registers);
  REGISTERS_EACH (reg, registers) {
    buffer_string(buffer, isa->register_names[reg]);
    if (--left) buffer_string(buffer, left == 1 ? " and " : ", ");
  }
}
