// The unwind codes of Windows on ARM64, and the frames that they add up to.
#ifndef EMIT_SEH_ARM64_H
#define EMIT_SEH_ARM64_H

#include "emit/seh/entry.h"
#include "emit/seh/saves.h"
#include "isa/aarch64/aarch64.h"

typedef enum { ARM64_NOP, ARM64_ALLOCATE, ARM64_SAVE, ARM64_SET_FRAME, ARM64_SIGN } Arm64CodeKind;

// What one instruction of a prologue does, or one of an epilogue undoes.
typedef struct {
  uint8_t kind;
  uint8_t reg, second; // saved side by side; `second` may be NO_REGISTER
  int32_t growth;      // of the stack, before any save
  int32_t offset;      // of the save or the frame pointer, from the stack pointer
} Arm64Code;

// What a prologue's codes say, all told. A zeroed one is the frame at entry.
typedef struct {
  int32_t depth;       // of the stack pointer beneath the CFA
  int32_t frame_depth; // the same for x29
  bool has_frame_pointer;
  bool saves_from_stack; // there are saves after the frame pointer's code, which need the real stack pointer
  bool is_signed;
  RegisterSet saved;
  int32_t slots[AARCH64_REGISTER_COUNT];
} Arm64Frame;

RowTest arm64_is_expressible;
PlaceTest arm64_can_locate;

bool arm64_is_exact(const Arm64Frame *frame, const Row *row);
void arm64_apply(Arm64Frame *frame, Arm64Code code);
bool arm64_leads_to(const Arm64Frame *frame, Arm64Code code, const Row *row);

// The one code that makes the frame exact for the row. A no-op if there is none, whether or not one is
// needed.
Arm64Code arm64_step(const Arm64Frame *frame, const Row *row);

// The code that declares the row's frame pointer; a no-op if there is none.
Arm64Code arm64_frame_pointer_code(const Arm64Frame *frame, const Row *row);

// Codes for the whole of the row's frame, in the order in which the unwinder runs them: last to first.
enum { ARM64_MAX_RESTATED = 48 };
size_t arm64_restate(const Row *row, Arm64Code codes[ARM64_MAX_RESTATED]);

// False, with nothing written, where one prologue and its epilogues cannot be exact.
bool arm64_write_directives(EntryWriter *writer);

void arm64_write_data(EntryWriter *writer);

#endif
