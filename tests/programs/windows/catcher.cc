// Throws through destructors, a cold path and a variable frame. main returns 42 if each of them ran.
#define SHAPE __attribute__((noinline))

static volatile int destroyed, seed = 2;

struct Counted {
  SHAPE ~Counted() { destroyed = destroyed + 1; }
};

SHAPE __attribute__((cold)) void fail(int value) {
  if (value) throw value;
}

SHAPE int cleans_up(int value) {
  Counted counted;
  volatile char *room = static_cast<char *>(__builtin_alloca(seed * 100));
  room[0] = 1;
  if (value > 1) fail(value);
  return room[0];
}

SHAPE int passes_on(int value) { return value ? cleans_up(value) + 1 : cleans_up(seed); }

SHAPE int throws_again(int value) {
  Counted counted;
  try {
    switch (seed) { // clang puts a jump table just before the handler's data
    case 0: return cleans_up(1) + 3;
    case 1: return passes_on(7) * 5;
    case 2: return passes_on(value);
    case 3: return cleans_up(value) - value;
    case 4: return cleans_up(passes_on(4));
    default: return 0;
    }
  } catch (int thrown) {
    throw thrown + 0.5;
  }
}

int main() {
  int kept = seed * 7;
  double kept_real = seed * 1.25;
  try {
    throws_again(seed);
  } catch (double thrown) {
    return thrown == 2.5 && destroyed == 2 && kept == 14 && kept_real == 2.5 ? 42 : 1;
  }
  return 1;
}
