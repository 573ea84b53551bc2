// Exceptions that pass through cleanups, large and dynamic frames and a rethrow. Exits with 0 if all arrive.
#define SHAPE __attribute__((noinline))

static volatile int destroyed;
static void *volatile escaped;

struct Guard {
  int weight;
  SHAPE ~Guard() { destroyed = destroyed + weight; }
};

SHAPE int thrower(int value) {
  if (value == 1) throw 7;
  if (value == 2) throw "text";
  return value;
}

SHAPE int many_arguments(int a, int b, int c, int d, int e, int f, int g, int h) {
  return thrower(a) + b + c + d + e + f + g + h;
}

static int (*volatile opaque)(int, int, int, int, int, int, int, int) = many_arguments;

// The arguments are on the stack while the exception passes, but not at the landing pad.
SHAPE int cleans_up(int value) {
  Guard outer{1};
  int first = opaque(0, 1, 2, 3, 4, 5, 6, value);
  Guard inner{10};
  return first + opaque(value, 1, 2, 3, 4, 5, 6, first);
}

SHAPE int dynamic_frame(int value) {
  Guard guard{100};
  escaped = __builtin_alloca(64 * (value + 1));
  int result = cleans_up(value);
  escaped = nullptr;
  return result;
}

SHAPE int rethrows(int value) {
  try {
    return dynamic_frame(value);
  } catch (const char *) {
    return -2;
  } catch (...) {
    throw;
  }
}

SHAPE int catches(int value) {
  int kept = value * 3;
  try {
    return opaque(0, 0, 0, 0, 0, 0, 0, 0) + rethrows(value);
  } catch (int thrown) {
    return thrown + kept;
  }
}

// The first throw sorts the unwind tables, which is too long to step; so it comes before main.
static int first = catches(1);

int main() { return !(catches(0) == 63 && catches(1) == 10 && catches(2) == -2 && destroyed == 444); }
