// What users are told of declined instructions.
#include "cli/job.h"

typedef struct {
  Problem problem;
  const char *text;
} DeclineMessage;

static const DeclineMessage decline_messages[] = {
    [DECLINE_NO_CALLER] = {{SEVERITY_WARNING, "no-caller", NULL}, "it starts a thread or switches stacks"},
    [DECLINE_MAYBE_DATA] = {{SEVERITY_WARNING, "maybe-data", NULL}, "some of its words may be data"},
    [DECLINE_STACK_POINTER] =
        {{SEVERITY_WARNING, "unknown-stack-pointer",
          "Keep the old stack pointer in a register or in a stack slot, as a frame pointer does."},
         "the stack pointer moves by an unknown amount, and nothing else leads to the caller"},
    [DECLINE_CONFLICT] =
        {{SEVERITY_WARNING, "conflicting-frames",
          "Balance the paths or set up a frame pointer; if a call never returns, name it with --noreturn."},
         "paths with different frames meet"},
    [DECLINE_RETURN_ADDRESS] = {{SEVERITY_WARNING, "lost-return-address",
                                 "Save the return address on the stack or in a preserved register."},
                                "the return address is overwritten and kept nowhere"},
    [DECLINE_UNREACHED] = {{SEVERITY_WARNING, "unreached-code",
                            "Give this code a function label, or write the function's directives by hand."},
                           "nothing is seen to lead here, and nothing shows the frame"},
    [DECLINE_UNREADABLE] = {{SEVERITY_WARNING, "unreadable-code",
                             "Write the instruction as a mnemonic, outside any conditional on addresses."},
                            "what this does to the frame is unknown"},
    [DECLINE_CONDITION] = {{SEVERITY_WARNING, "conditional-frame",
                            "Branch to an unconditional prologue or epilogue."},
                           "after this conditional instruction, the frame depends on the flags"},
};

const char *decline_name(Decline decline) { return decline_messages[decline].problem.name; }

const char *decline_text(Decline decline) { return decline_messages[decline].text; }

void decline_warn(Splicer *splicer, const Procedure *procedure) {
  unsigned told = 1 << DECLINE_NONE | 1 << DECLINE_NO_CALLER | 1 << DECLINE_MAYBE_DATA;
  for (size_t i = procedure->first; i < procedure->end; i++) {
    Decline decline = procedure->rows[i]->decline;
    if (told >> decline & 1) continue;
    told |= 1U << decline;
    splice_warn(splicer, &decline_messages[decline].problem,
                procedure_offset(procedure, procedure_cause(procedure, i)),
                "part of %.*s cannot be unwound: %s", TEXT_FORMAT(function_name(procedure->function)),
                decline_text(decline));
  }
}
