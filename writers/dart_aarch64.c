// Dart keeps its stack pointer in x15, which need not be aligned. sp is parked far below, out of the way of
// signal handlers, and is brought up only for calls to C.
#include "isa/aarch64/aarch64.h"
#include "writers/dart.h"

enum { X15 = 15 };

#define DART_CONVENTION(pointers)                                                                            \
  {                                                                                                          \
    .name = "dart", .stack_pointer = X15, .return_address = AARCH64_LR, .frame_pointers = (pointers),        \
    .preserved = REGISTER_BIT(AARCH64_FP), .scratch = AARCH64_SCRATCH & ~REGISTER_BIT(X15),                  \
    .call_alignment = 8,                                                                                     \
  }

static const Convention convention = DART_CONVENTION(REGISTER_BIT(AARCH64_FP));

// For the one stub that calls C with no frame. C destroys x15, so only sp leads back from there.
static const Convention native_call_convention =
    DART_CONVENTION(REGISTER_BIT(AARCH64_FP) | REGISTER_BIT(AARCH64_SP));

static void adjust(const Target *target, Text stub, Habits *habits) {
  (void)target;
  if (text_starts_with(stub, "CallNativeThroughSafepoint")) habits->convention = &native_call_convention;
}

const DartPort dart_aarch64 = {"aarch64", &convention, NULL, {AARCH64_FP, 16, 0, 8}, adjust};
