// Calls `subject(probe)`, which is written in assembly and calls `probe` any number of times. It prints how
// many backtraces from the probe reach main's callee. With an argument, each probe also throws in turn.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <unwind.h>

extern "C" void subject(void (*)());
extern "C" int marked_call(void (*)()), marked_call_returns;

static int probes, traced, throwing_probe = -1;

static _Unwind_Reason_Code look(_Unwind_Context *context, void *frames) {
  if (_Unwind_GetIP(context) == reinterpret_cast<uintptr_t>(&marked_call_returns)) traced++;
  return ++*static_cast<int *>(frames) < 100 ? _URC_NO_REASON : _URC_FAILURE;
}

static void probe() {
  int frames = 0;
  _Unwind_Backtrace(look, &frames);
  if (probes++ == throwing_probe) throw 1;
}

// Marks each preserved register and calls the subject. Its handler counts the marks that are gone.
asm(R"(
        .pushsection .text
        .arm
        .type marked_call, %function
marked_call:
        .fnstart
        push {r4-r12, lr}
        .save {r4-r12, lr}
        vpush {d8-d15}
        .vsave {d8-d15}
        .irp n, 4, 5, 6, 7, 8, 9, 10, 11
        mov r\n, #\n
        .endr
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        mov r1, #\n
        vmov d\n, r1, r4
        .endr
.Lcall: bl subject
marked_call_returns:
        mov r0, #-1
        b .Ldone
.Lcaught:
        bl __cxa_begin_catch
        bl __cxa_end_catch
        mov r0, #0
        .irp n, 4, 5, 6, 7, 8, 9, 10, 11
        cmp r\n, #\n
        addne r0, r0, #1
        .endr
        .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        vmov r1, r2, d\n
        cmp r1, #\n
        cmpeq r2, #4
        addne r0, r0, #1
        .endr
.Ldone: vpop {d8-d15}
        pop {r4-r12, pc}
        .personality __gxx_personality_v0
        .handlerdata
        .byte 0xff, 0x90, 13, 1, 4
        .uleb128 .Lcall - marked_call, 4, .Lcaught - marked_call, 1
        .byte 1, 0, 0, 0, 0, 0, 0
        .word 0
        .fnend
        .popsection
)"
#ifdef __thumb__
    ".thumb"
#endif
);

int main(int argument_count, char **) {
  marked_call(probe);
  int total = probes;
  std::printf("probes=%d traced=%d", total, traced);
  if (argument_count == 1) return 0;
  int caught = 0;
  for (throwing_probe = 0; throwing_probe < total; throwing_probe++) {
    probes = 0;
    caught += marked_call(probe) == 0;
  }
  std::printf(" caught=%d", caught);
  return 0;
}
