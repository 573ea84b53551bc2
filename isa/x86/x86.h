// x86-64 and i386.
//
// Quirks: a call pushes the return address, so it gets a made-up register that only ever lives in a slot.
// Lengths vary, and only the assembler knows a mnemonic's. AT&T text, Intel text and bytes all become one
// X86Instruction (semantics.h). On i386 a callee may pop its arguments, and `call 1f` is a push.
#ifndef ISA_X86_X86_H
#define ISA_X86_X86_H

#include "isa/isa.h"

// In the hardware's order.
enum {
  X86_RAX,
  X86_RCX,
  X86_RDX,
  X86_RBX,
  X86_RSP,
  X86_RBP,
  X86_RSI,
  X86_RDI,
  X86_R8,
  X86_R9,
  X86_R10,
  X86_R11,
  X86_R12,
  X86_R13,
  X86_R14,
  X86_R15,
  X86_RETURN_ADDRESS,
  X86_XMM0,
  X86_MM0 = X86_XMM0 + 16,
  X86_REGISTER_COUNT = X86_MM0 + 8,
};

// Operation.form: the instructions that Windows knows in an epilogue.
enum {
  X86_FORM_OTHER,
  X86_FORM_PUSH, // of the whole register effects[0].reg
  X86_FORM_POP,
  X86_FORM_ADD_TO_STACK,     // add $n, %rsp
  X86_FORM_LEA_TO_STACK,     // lea n(%reg), %rsp
  X86_FORM_JUMP_THROUGH_RIP, // jmp *x(%rip)
  X86_FORM_JUMP_REX_W,
};

extern const Isa isa_x86_64, isa_i386;
extern const Convention x86_sysv_convention;

#endif
