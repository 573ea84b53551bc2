// Many shapes of stack frame, for any ISA. It needs no library, and main returns 0 if all went well.
#include <stdarg.h>
#include <stddef.h>

#define SHAPE __attribute__((noinline))

// Values pass through these, so that the compiler can neither fold nor drop the work.
static volatile int seed = 3;
static volatile int sink;
static volatile double real_seed = 1.5;
static void *volatile escaped;

// Compilers call these two by themselves.
SHAPE void *memset(void *block, int value, size_t size) {
  for (volatile char *byte = block; size; size--) *byte++ = (char)value;
  return block;
}

SHAPE void *memcpy(void *destination, const void *source, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)destination)[i] = ((const char *)source)[i];
  return destination;
}

SHAPE int leaf(int value) { return value + seed; }

static int (*volatile opaque)(int) = leaf;

SHAPE int fill(volatile char *bytes, int size) {
  escaped = (void *)bytes;
  bytes[0] = 1;
  bytes[size - 1] = 2;
  escaped = NULL;
  return 1;
}

SHAPE int leaf_with_locals(int value) {
  volatile int cells[6];
  cells[value & 3] = value;
  return cells[value & 3];
}

SHAPE int leaf_with_saves(void) {
  int a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed, i = seed;
  int j = seed, k = seed, l = seed, m = seed, n = seed, o = seed, p = seed, q = seed, r = seed;
  sink = a * r + b * q + c * p + d * o + e * n + f * m + g * l + h * k + i * j;
  return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l ^ m ^ n ^ o ^ p ^ q ^ r;
}

SHAPE int every_saved_register(void) {
  int a = seed, b = seed + 1, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed;
  int i = seed, j = seed, k = seed, l = seed;
  int m = opaque(a);
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f;
  sink = g, sink = h, sink = i, sink = j, sink = k, sink = l;
  return m;
}

SHAPE int saved_floats(void) {
  double a = real_seed, b = real_seed, c = real_seed, d = real_seed, e = real_seed;
  int result = opaque(1);
  real_seed = a, real_seed = b, real_seed = c, real_seed = d, real_seed = e;
  return result;
}

// Each size crosses some ISA's limit on immediates.
#define FRAME_OF(size)                                                                                       \
  SHAPE int frame_of_##size(int value) {                                                                     \
    volatile char bytes[size];                                                                               \
    return fill(bytes, size) + opaque(value);                                                                \
  }
FRAME_OF(24)
FRAME_OF(600)
FRAME_OF(3000)
FRAME_OF(5000)
FRAME_OF(40000)
FRAME_OF(1200000)

SHAPE int with_alloca(int size) {
  volatile char *bytes = __builtin_alloca(size);
  return fill(bytes, size) + opaque(size);
}

SHAPE int array_in_loop(int count) {
  int total = 0;
  for (int size = 1; size <= count; size++) {
    volatile char bytes[size * 24];
    total += fill(bytes, size * 24);
  }
  return total;
}

SHAPE int realigned(int value) {
  _Alignas(128) volatile char bytes[128];
  return fill(bytes, 128) + opaque(value);
}

SHAPE int many_arguments(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k) {
  return opaque(a + b + c + d + e + f) + g + h + i + j + k;
}

SHAPE int realigned_with_alloca(int a, int b, int c, int d, int e, int f, int g, int h, int size) {
  _Alignas(64) volatile char fixed[64];
  volatile char *bytes = __builtin_alloca(size);
  return fill(fixed, 64) + fill(bytes, size) + many_arguments(a, b, c, d, e, f, g, h, a, b, size);
}

SHAPE int variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int total = 0;
  while (count--) total += opaque(va_arg(arguments, int));
  va_end(arguments);
  return total;
}

typedef struct {
  int cells[9];
} Record;

SHAPE Record make_record(int value) {
  Record record = {{value}};
  record.cells[8] = opaque(value);
  return record;
}

SHAPE int take_record(int index, Record record) { return opaque(record.cells[index]) + 1; }

SHAPE int pass_records(int value) { return take_record(8, make_record(value)) + make_record(1).cells[0]; }

SHAPE int early_exit(int value) {
  if (value < 0) return 0;
  int first = opaque(value);
  if (first == 4) return value;
  return first + opaque(first);
}

SHAPE int tail_calls(int value) {
  if (value == 0) return leaf(1);
  int next = opaque(value);
  return value == 1 ? early_exit(next) : opaque(next + value);
}

SHAPE int jump_table(int selector) {
  int kept = opaque(selector);
  switch (selector) {
  case 0: return kept + opaque(7);
  case 1: return frame_of_24(kept);
  case 2: sink = kept; break;
  case 3: return many_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, kept) + kept;
  case 4: kept += leaf_with_locals(kept); break;
  case 5: return 11;
  case 6: kept *= opaque(kept); break;
  default: return -1;
  }
  return kept + selector;
}

SHAPE int threaded(const volatile char *program) {
  static void *const operations[] = {&&stop, &&call, &&twice};
  int value = 1;
  goto *operations[(int)*program++];
call:
  value = opaque(value);
  goto *operations[(int)*program++];
twice:
  value *= 2;
  goto *operations[(int)*program++];
stop:
  return value;
}

SHAPE int recursive(int depth) { return depth < 2 ? depth : recursive(depth - 1) ^ recursive(depth - 2); }

SHAPE __attribute__((cold)) int rarely(int value) { return opaque(value) + 1; }

SHAPE __attribute__((noreturn)) void never_returns(int value) {
  for (;;) sink = opaque(value);
}

SHAPE int cold_paths(int value) {
  int kept = opaque(value);
  if (__builtin_expect(value == 1, 0)) kept += rarely(kept) * rarely(value);
  if (kept < 0) never_returns(many_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, kept));
  return kept + opaque(kept);
}

int main(void) {
  static const char program[] = {1, 2, 1, 0};
  int three = seed;
  sink = leaf_with_locals(three) + leaf_with_saves() + every_saved_register() + saved_floats();
  sink = frame_of_24(1) + frame_of_600(2) + frame_of_3000(3) + frame_of_5000(4);
  sink = frame_of_40000(5) + frame_of_1200000(6);
  sink = with_alloca(three * 33) + array_in_loop(three) + realigned(three);
  sink = realigned_with_alloca(1, 2, 3, 4, 5, 6, 7, 8, three * 17);
  sink = pass_records(three) + recursive(three + 1);
  for (int i = -1; i < three; i++) sink = early_exit(i) + tail_calls(i) + cold_paths(i);
  for (int i = 0; i < three + 5; i++) sink = jump_table(i);
  return variadic(three, 1, 2, 3) != 15 || threaded(program) != 11;
}
