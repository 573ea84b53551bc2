#include "isa/x86/x86.h"
#include "writers/dart.h"

// Dart code preserves only rbp. What a stub keeps in C's preserved registers across a call does survive it.
static const Convention convention = {
    .name = "dart",
    .stack_pointer = X86_RSP,
    .return_address = X86_RETURN_ADDRESS,
    .frame_pointers = REGISTER_BIT(X86_RBP),
    .preserved = REGISTER_BIT(X86_RBP),
    .scratch = REGISTER_RANGE(X86_RAX, X86_RBX) | REGISTER_RANGE(X86_RSI, X86_R11) |
               REGISTER_RANGE(X86_RETURN_ADDRESS, X86_REGISTER_COUNT - 1),
    .entry_offset = 8,
    .call_alignment = 8,
    .pushes_return_address = true,
};

const DartPort dart_x86_64 = {"x86_64", &convention, NULL, {X86_RBP, 16, 0, 8}, NULL};
