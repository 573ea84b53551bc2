// For chibicc, which keeps every temporary on the stack: deep expressions, stack arguments, a
// variable-length array, a switch and a function pointer.
typedef struct {
  long sides[4];
} Box;

static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static Box grow(Box box, long by) {
  for (int i = 0; i < 4; i++) box.sides[i] += by;
  return box;
}

static double weigh(long a, long b, long c, long d, long e, long f, long g, double scale) {
  return scale * (double)(a + b * (c + d * (e + f * (g + fibonacci(3)))));
}

static long pick(int kind, long (*function)(long)) {
  long values[kind + 1];
  for (int i = 0; i <= kind; i++) values[i] = function(i);
  switch (kind) {
  case 0: return 1;
  case 1: return grow((Box){{1, 2, 3, 4}}, 2).sides[3];
  case 2: return (long)weigh(1, 2, 3, 4, 5, 6, fibonacci(4), 0.5);
  default: return values[kind];
  }
}

int main(void) {
  long total = 0;
  for (int kind = 0; kind < 4; kind++) total += pick(kind, fibonacci);
  return total != 152;
}
