// Dart on 32-bit ARM. Its frame pointer is r11, or r7 on Apple's systems; the other is an ordinary register.
#include "isa/arm/arm.h"
#include "writers/dart.h"

#define DART_CONVENTION(frame_pointer)                                                                       \
  {                                                                                                          \
    .name = "dart", .stack_pointer = ARM_SP, .return_address = ARM_LR,                                       \
    .frame_pointers = REGISTER_BIT(frame_pointer), .preserved = REGISTER_BIT(frame_pointer),                 \
    .scratch = REGISTER_RANGE(0, 3) | REGISTER_BIT(ARM_IP) | REGISTER_RANGE(ARM_LR, ARM_REGISTER_COUNT - 1), \
    .call_alignment = 4,                                                                                     \
  }

static const Convention convention = DART_CONVENTION(ARM_FP), apple_convention = DART_CONVENTION(ARM_R7);
static const LinkedFrame apple_frame = {ARM_R7, 8, 0, 4};

static void adjust(const Target *target, Text stub, Habits *habits) {
  (void)stub;
  if (target->format != FORMAT_MACHO) return;
  habits->convention = &apple_convention;
  habits->standard_frame = &apple_frame;
}

const DartPort dart_arm = {"arm", &convention, NULL, {ARM_FP, 8, 0, 4}, adjust};
