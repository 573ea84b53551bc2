// Frames whose size depends on the length of an SVE vector.
#include <arm_sve.h>

#define KEEP __attribute__((noinline))

volatile int one = 1;

KEEP void touch(void *pointer) { __asm__ volatile("" : : "r"(pointer) : "memory"); }
void (*volatile unknown)(void *) = touch;

KEEP long local_vector(long number) {
  svint64_t vector = svdup_s64(number);
  unknown(&vector);
  return svaddv(svptrue_b64(), vector) + number;
}

KEEP long leaf_with_a_vector(long number) {
  volatile svint64_t vector = svdup_s64(number);
  volatile long plain[3] = {number};
  return svaddv(svptrue_b64(), vector) + plain[0];
}

// It must preserve z8 to z23 and p4 to p15, which its callee need not.
KEEP svint64_t saves_vectors(svint64_t vector) {
  unknown(0);
  return svadd_x(svptrue_b64(), vector, 1);
}

KEEP svint64_t leaf_saves_vectors(svint64_t vector) {
  __asm__ volatile("dup z8.b, #1; dup z15.b, #2; ptrue p4.b" : : : "z8", "z15", "p4");
  return vector;
}

#define FOUR_VECTORS(name) volatile svint64x4_t name = svundef4_s64(), *volatile name##_address = &name
#define SIXTEEN_VECTORS(name)                                                                                \
  FOUR_VECTORS(name##0);                                                                                     \
  FOUR_VECTORS(name##1);                                                                                     \
  FOUR_VECTORS(name##2);                                                                                     \
  FOUR_VECTORS(name##3)

// More than one `addvl` can allocate.
KEEP long many_vectors(long number) {
  SIXTEEN_VECTORS(first);
  SIXTEEN_VECTORS(second);
  SIXTEEN_VECTORS(third);
  return number;
}

int main(void) {
  long sum = local_vector(one) + leaf_with_a_vector(one) + many_vectors(one);
  sum += svaddv(svptrue_b64(), leaf_saves_vectors(saves_vectors(svdup_s64(one))));
  return sum == 0;
}
