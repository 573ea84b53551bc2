// Callers of functions that pop their own arguments. With -DCALLEES, it holds those functions instead.
#define STDCALL __attribute__((stdcall, noinline))
#define FASTCALL __attribute__((fastcall, noinline))
#define SHAPE __attribute__((noinline))

typedef struct {
  int cells[3];
} Triple;

STDCALL int add_three(int a, int b, int c);
FASTCALL int add_four(int a, int b, int c, int d);
Triple make_triple(int value);
int plain(int a, int b);

#ifdef CALLEES
STDCALL int add_three(int a, int b, int c) { return a + b + c; }
FASTCALL int add_four(int a, int b, int c, int d) { return add_three(a, b, c) + d; }
SHAPE Triple make_triple(int value) { return (Triple){{value, value + 1, value + 2}}; }
SHAPE int plain(int a, int b) { return a - b; }
#else
SHAPE int one_stdcall(int value) { return add_three(value, 2, 3) + 1; }
SHAPE int one_fastcall(int value) { return add_four(value, 2, 3, 4) + 1; }
SHAPE int one_struct(int value) { return make_triple(value).cells[2]; }

SHAPE int in_a_loop(int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += add_three(i, total, 1);
  return total;
}

SHAPE int mixed(int value) {
  int first = plain(value, 1);
  int second = add_three(first, value, 2);
  return plain(second, make_triple(first).cells[1]) + value;
}

int main(void) {
  static volatile int one = 1;
  return one_stdcall(one) + one_fastcall(one) + one_struct(one) + in_a_loop(one + 1) + mixed(one) - 28;
}
#endif
