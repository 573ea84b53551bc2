// Throws through frames of many shapes, and checks what the handler finds in the preserved registers.
#include <alloca.h>
#include <cstdarg>
#include <cstdlib>
#include <unwind.h>

#define APART __attribute__((noinline))

volatile int one = 1, destroyed, depth;
volatile double half = 0.5;

static _Unwind_Reason_Code count_frame(_Unwind_Context *, void *) {
  depth = depth + 1;
  return depth < 100 ? _URC_NO_REASON : _URC_FAILURE;
}

APART int thrower(void *) {
  _Unwind_Backtrace(count_frame, nullptr);
  if (one) throw 42;
  return 0;
}

APART int spoils_registers() {
  asm volatile("mov r4, #0; mov r5, #0; mov r6, #0; mov r8, #0; mov r9, #0; mov r10, #0\n"
               "vmov d8, r4, r4; vmov d9, r4, r4; vmov d11, r4, r4; vmov d15, r4, r4"
               :
               :
               : "r4", "r5", "r6", "r8", "r9", "r10", "d8", "d9", "d11", "d15");
  return thrower(nullptr) + one;
}

APART int large(void *) {
  volatile char room[70000];
  room[one] = 1;
  return spoils_registers() + room[1];
}

APART int variable(int size) { return large(alloca(size)) + one; }

APART int realigned() {
  alignas(64) volatile char room[64];
  room[one] = 8;
  return variable(room[1]) + room[1];
}

APART int variadic(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int sum = va_arg(rest, int) + realigned();
  va_end(rest);
  return sum;
}

struct Guard {
  ~Guard() { destroyed = destroyed + 1; }
};

APART int cleans_up() {
  Guard guard;
  return variadic(1, 2) + one;
}

APART bool catches() {
  double a = half, b = half * 2, c = half * 3, d = half * 4, e = half * 5, f = half * 6, g = half * 7,
         h = half * 8;
  int i = one, j = one * 2, k = one * 3, l = one * 4, m = one * 5;
  try {
    cleans_up();
  } catch (int value) {
    return value == 42 && a == 0.5 && b == 1 && c == 1.5 && d == 2 && e == 2.5 && f == 3 && g == 3.5 &&
           h == 4 && i == 1 && j == 2 && k == 3 && l == 4 && m == 5;
  }
  return false;
}

int main() {
  enum { OUR_FRAMES = 9 };
  if (!catches()) return 1;
  if (destroyed != 1) return 2;
  return depth >= OUR_FRAMES && depth < 2 * OUR_FRAMES ? 0 : 3;
}
