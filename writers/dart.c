// Dart's AOT snapshots, from 2017 on. The runtime's stubs are known by name, in each version's spelling.
#include "writers/dart.h"

static const DartPort *const ports[] = {&dart_x86_64, &dart_aarch64, &dart_arm, &dart_riscv64, &dart_mips};

static const DartPort *port_for(const Target *target) {
  for (size_t i = 0; i < COUNT_OF(ports); i++)
    if (strcmp(ports[i]->isa_name, target->isa->name) == 0) return ports[i];
  return NULL;
}

// Without a port, the target's own convention is the nearest.
static bool supports(const Target *target) { return target; }

static bool recognise(const Program *program) {
  static const char *const images[] = {"_kDartVmSnapshotInstructions", "_kDartIsolateSnapshotInstructions",
                                       "_kDartSnapshotText", "_kInstructionsSnapshot"};
  for (size_t i = 0; i < COUNT_OF(images); i++) {
    const Symbol *symbol = symbols_find(&program->symbols, text_of(images[i]));
    if (symbol && symbol->section) return true;
  }
  return false;
}

static bool is_data_label(Text name) {
  return text_starts_with(name, "_kDart") || text_is(name, "_kInstructionsSnapshot");
}

// Empty for a function that is no stub.
static Text stub_name(Text name) {
  static const char *const prefixes[] = {"stub ", "Precompiled_Stub_", "Stub_", "_iso_stub_"};
  size_t length = name.length;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (text_starts_with(name, prefixes[i])) name = text_skip(name, strlen(prefixes[i]));
  return name.length < length ? name : text_of("");
}

static bool is_called_from_c(Text name, Text stub) {
  return text_starts_with(stub, "InvokeDartCode") || text_starts_with(stub, "FfiCallbackTrampoline") ||
         text_starts_with(stub, "JumpToFrame") || (!stub.length && text_contains(name, "FfiCallback"));
}

static void adjust(const Target *target, Text name, Habits *habits) {
  const DartPort *port = port_for(target);
  Text stub = stub_name(name);
  habits->switches_frames = stub.length;
  // The deoptimiser rebuilds its caller's frame, and is entered by a return.
  if (text_starts_with(stub, "Deopt")) habits->entry = ENTRY_NO_CALLER;
  if (!port) return;
  if (is_called_from_c(name, stub)) {
    if (port->entry_convention) habits->convention = port->entry_convention;
    return;
  }
  habits->convention = port->convention;
  habits->standard_frame = &port->frame;
  if (text_starts_with(stub, "RunExceptionHandler") || text_starts_with(stub, "ReturnAsync") ||
      text_starts_with(stub, "AsyncExceptionHandler") || text_starts_with(stub, "ResumeInterpreter"))
    habits->entry = ENTRY_FRAMED;
  if (text_starts_with(stub, "Await") || text_starts_with(stub, "Yield") || text_starts_with(stub, "Suspend"))
    habits->entry = ENTRY_SUSPENDING;
  if (port->adjust) port->adjust(target, stub, habits);
}

const Writer dart_writer = {.name = "dart",
                            .recognise = recognise,
                            .supports = supports,
                            .is_data_label = is_data_label,
                            .adjust = adjust};
