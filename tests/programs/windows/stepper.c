// Runs `main` of a Win64 library one instruction at a time. At each, it unwinds one frame twice: as Wine
// does, and with Windows' own rule for epilogues, which Wine lacks. Both must give the registers that the
// caller had.
//
// usage: stepper.exe LIBRARY [TABLES]
// TABLES is a library with the same code at the same offsets, whose unwind tables are read instead.
// Prints "right", "windows", "wine" or "both" (who went wrong) and the offset, for each instruction that ran.
// The library's code may end the run early with `ud2`.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { SINGLE_STEP = 1 << 8, MAX_CALLS = 256, LONGEST_INSTRUCTION = 15 };
enum { WINDOWS_WRONG = 1, WINE_WRONG = 2, RAN = 4 };

typedef struct {
  uint8_t flags, prologue_size, slot_count, frame;
  uint16_t slots[];
} Record;

static const int preserved[] = {3, 5, 6, 7, 12, 13, 14, 15};
static DWORD64 code, tables, code_size;
static uint8_t *verdicts, *being_judged;
static CONTEXT calls[MAX_CALLS], previous;
static size_t call_count;

static DWORD64 *general(CONTEXT *context, int number) { return &context->Rax + number; }

static DWORD64 take_word(CONTEXT *context) {
  DWORD64 word = *(DWORD64 *)context->Rsp;
  context->Rsp += sizeof word;
  return word;
}

static void finish(DWORD64 status) {
  static const char *const names[] = {"right", "windows", "wine", "both"};
  for (DWORD64 offset = 0; offset < code_size; offset++)
    if (verdicts[offset]) printf("%s %lx\n", names[verdicts[offset] & ~RAN], (unsigned long)offset);
  (void)fflush(stdout);
  TerminateProcess(GetCurrentProcess(), (UINT)status);
}

// Where the function starts that an address belongs to, by the chain of its entry; 0 if it has none.
static DWORD64 function_of(DWORD64 address) {
  DWORD64 image;
  const RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(address, &image, NULL);
  while (entry) {
    const Record *record = (const Record *)(image + entry->UnwindData);
    if (!(record->flags & UNW_FLAG_CHAININFO << 3)) return image + entry->BeginAddress;
    entry = (const RUNTIME_FUNCTION *)&record->slots[record->slot_count + record->slot_count % 2];
  }
  return 0;
}

static int64_t take_signed(const uint8_t **bytes, bool is_short) {
  int32_t value = (int8_t) * *bytes;
  if (!is_short) memcpy(&value, *bytes, sizeof value);
  *bytes += is_short ? 1 : sizeof value;
  return value;
}

static bool ends_epilogue(const uint8_t *at, DWORD64 function) {
  if (at[0] == 0xf2) at++;
  int opcode = *at++;
  if (opcode == 0xc2 || opcode == 0xc3 || (opcode == 0xf3 && at[0] == 0xc3)) return true;
  if (opcode == 0xff) return at[0] == 0x25;
  if (opcode >> 3 == 0x48 >> 3) return at[0] == 0xff && (at[1] >> 3 & 7) == 4;
  if (opcode != 0xe9 && opcode != 0xeb) return false;
  int64_t distance = take_signed(&at, opcode == 0xeb);
  DWORD64 target = (DWORD64)(at + distance);
  return target == function || function_of(target) != function;
}

// Runs `[add or lea] pop... exit`, if that is what lies ahead. Windows looks for it even within a prologue.
static bool run_epilogue(CONTEXT *context, int frame_register) {
  const uint8_t *at = (const uint8_t *)context->Rip;
  DWORD64 start = context->Rsp;
  int opcode = at[1], operand = at[2], base = (at[0] & 1) << 3 | (operand & 7);
  if (at[0] == 0x48 && (opcode == 0x81 || opcode == 0x83) && operand == 0xc4) {
    at += 3;
    start += take_signed(&at, opcode == 0x83);
  } else if (at[0] >> 1 == 0x48 >> 1 && opcode == 0x8d && frame_register && base == frame_register &&
             (operand >> 3 == 014 || operand >> 3 == 024)) {
    at += 3;
    start = *general(context, base) + take_signed(&at, operand >> 3 == 014);
  }
  int popped[16], count = 0;
  for (; count < 16; count++) {
    int prefix = at[0] >> 4 == 4;
    if (at[prefix] >> 3 != 0x58 >> 3) break;
    popped[count] = (prefix & at[0]) << 3 | (at[prefix] & 7);
    at += 1 + prefix;
  }
  if (!ends_epilogue(at, function_of(context->Rip))) return false;
  context->Rsp = start;
  for (int i = 0; i < count; i++) *general(context, popped[i]) = take_word(context);
  context->Rip = take_word(context);
  return true;
}

static void unwind(CONTEXT *context, bool as_windows) {
  DWORD64 image, frame;
  void *handler_data;
  context->Rip += tables - code;
  RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context->Rip, &image, NULL);
  if (!entry) context->Rip = take_word(context);
  else if (!as_windows || !run_epilogue(context, ((const Record *)(image + entry->UnwindData))->frame & 15))
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, image, context->Rip, entry, context, &handler_data, &frame, NULL);
}

static bool is_inside(DWORD64 address) { return address - code < code_size; }

// Goes all the way up to our own call, so that return addresses are looked up too.
static bool unwinds_exactly(const CONTEXT *start, bool as_windows) {
  CONTEXT context = *start;
  for (size_t level = call_count; level--;) {
    CONTEXT *caller = &calls[level];
    unwind(&context, as_windows);
    if (context.Rip != caller->Rip || context.Rsp != caller->Rsp) return false;
    for (size_t i = 0; i < ARRAYSIZE(preserved); i++)
      if (*general(&context, preserved[i]) != *general(caller, preserved[i])) return false;
    if (memcmp(&context.Xmm6, &caller->Xmm6, 10 * sizeof(M128A)) != 0) return false;
  }
  return true;
}

// Gives each preserved register a value that no other place holds by chance. We never go back to our caller.
static void mark_registers(CONTEXT *context) {
  for (size_t i = 0; i < ARRAYSIZE(preserved); i++) *general(context, preserved[i]) = 0x5a5a000000 + i;
  for (int i = 0; i < 10; i++) (&context->Xmm6)[i] = (M128A){0x6b6b000000 + i, 0x7c7c000000 + i};
}

static void follow_calls(CONTEXT *context) {
  if (call_count && context->Rip == calls[call_count - 1].Rip && context->Rsp == calls[call_count - 1].Rsp) {
    if (!--call_count) finish((DWORD)context->Rax);
    return;
  }
  DWORD64 top = *(DWORD64 *)context->Rsp;
  bool was_call = context->Rsp == previous.Rsp - sizeof top && top - previous.Rip - 1 < LONGEST_INSTRUCTION &&
                  top != context->Rip;
  if (!(was_call || !call_count) || !is_inside(context->Rip)) return;
  if (call_count == MAX_CALLS) abort();
  if (!call_count) mark_registers(context);
  CONTEXT *caller = &calls[call_count++];
  *caller = *context;
  caller->Rip = take_word(caller);
}

static LONG CALLBACK on_trap(EXCEPTION_POINTERS *trap) {
  CONTEXT *context = trap->ContextRecord;
  DWORD reason = trap->ExceptionRecord->ExceptionCode;
  if (being_judged) *being_judged |= WINDOWS_WRONG | WINE_WRONG; // the tables led to unmapped memory
  if (reason != EXCEPTION_SINGLE_STEP) finish(reason == EXCEPTION_ILLEGAL_INSTRUCTION ? 0 : 99);

  follow_calls(context);
  if (call_count && is_inside(context->Rip)) {
    being_judged = &verdicts[context->Rip - code];
    *being_judged |= RAN;
    if (!unwinds_exactly(context, true)) *being_judged |= WINDOWS_WRONG;
    if (!unwinds_exactly(context, false)) *being_judged |= WINE_WRONG;
    being_judged = NULL;
  }
  previous = *context;
  context->EFlags |= SINGLE_STEP;
  return EXCEPTION_CONTINUE_EXECUTION;
}

// A trap cannot be delivered onto the stack's guard page, so the stack is grown beforehand.
static __attribute__((noinline)) char grow_stack(void) {
  volatile char pages[4 << 20];
  pages[0] = 0;
  return pages[0];
}

int main(int count, char **arguments) {
  if (count < 2) return 98;
  HMODULE library = LoadLibraryA(arguments[1]);
  code = (DWORD64)library;
  tables = (DWORD64)LoadLibraryA(arguments[count - 1]);
  FARPROC subject = code && tables ? GetProcAddress(library, "main") : NULL;
  if (!subject) return 98;

  const IMAGE_NT_HEADERS *headers = (void *)(code + ((const IMAGE_DOS_HEADER *)code)->e_lfanew);
  code_size = headers->OptionalHeader.SizeOfImage;
  verdicts = calloc(code_size, 1);
  grow_stack();
  AddVectoredExceptionHandler(TRUE, on_trap);
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | SINGLE_STEP);
  subject();
  return 97;
}
