// Numbers and runs of data lines, held against the C library's own conversions.
#include "lexer/data_run.h"
#include "lexer/source.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint64_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return *seed >> (*seed >> 58);
}

static void write_number(Buffer *text, uint64_t value, uint64_t style) {
  if (style % 5 == 0) buffer_format(text, "%" PRIu64, value);
  else if (style % 5 == 1) buffer_format(text, "0x%" PRIx64, value);
  else if (style % 5 == 2) buffer_format(text, "0X%016" PRIX64, value);
  else if (style % 5 == 3) buffer_format(text, "0%" PRIo64, value);
  else buffer_format(text, "0x%024" PRIx64, value);
}

static void numbers_in_every_radix(void **state) {
  (void)state;
  uint64_t seed = 1;
  Buffer text = {0};
  for (uint64_t i = 0; i < 20000; i++) {
    uint64_t value = next_random(&seed);
    text.count = 0;
    write_number(&text, value, i);
    size_t length = text.count;
    VECTOR_PUSH(text, "\n, g:/`@G\xc1"[i % 10]);
    buffer_pad(&text);
    Number number;
    assert_ptr_equal(number_read(text.items, &number), text.items + length);
    assert_int_equal(number.low, value);
    assert_int_equal(number.high, 0);
  }
  VECTOR_FREE(text);
}

static void numbers_of_128_bits(void **state) {
  (void)state;
  static const char spellings[][SOURCE_PADDING] = {"0x123456789abcdef0fedcba9876543210",
                                                   "24197857203266734881846307747534221840"};
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    Number number;
    number_read(spellings[i], &number);
    assert_int_equal(number.high, 0x123456789abcdef0U);
    assert_int_equal(number.low, 0xfedcba9876543210U);
  }
}

static void a_run_is_converted_and_each_value_found_again(void **state) {
  (void)state;
  enum { COUNT = 500 };
  uint64_t seed = 2;
  uint64_t values[COUNT];
  size_t ends[COUNT];
  Buffer text = {0};
  for (size_t i = 0; i < COUNT; i++) {
    buffer_string(&text, !i ? "\t.quad " : next_random(&seed) % 3 ? " , " : "\r\n\t.quad ");
    write_number(&text, values[i] = next_random(&seed), i);
    ends[i] = text.count;
  }
  buffer_string(&text, "\n\t.quad 1, symbol\n");
  buffer_pad(&text);

  ByteVector bytes = {0};
  DataRun run;
  const char *rest = data_run_convert((Text){text.items, strlen("\t.quad ")}, 8, false, &bytes, &run);
  assert_string_equal(rest, "\t.quad 1, symbol\n");
  assert_int_equal(bytes.count, sizeof values);
  assert_memory_equal(bytes.items, values, sizeof values);
  RunCursor cursor = {0};
  for (uint32_t i = 0; i < COUNT; i += 1 + i % 3) {
    data_run_seek(run.text, run.stride, i, &cursor);
    assert_ptr_equal(cursor.end, text.items + ends[i]);
    assert_int_equal(cursor.closes_statement, cursor.end[0] != ' ');
  }
  VECTOR_FREE(bytes);
  VECTOR_FREE(text);
}

static void skipping_stops_at_anything_that_may_matter(void **state) {
  (void)state;
  static const char *const stops[] = {".text\n", ".byte 1; .text\n", ".long 1 /* open\n",
                                      "name:\n", ".ascii \"open\n",  ".L1: .text\n"};
  for (size_t i = 0; i < COUNT_OF(stops); i++) {
    Buffer text = {0};
    buffer_format(&text, ".byte 1\n\n\t.string \"a\"\n.L0:\nL2 = .-x\n.uleb128 a-b\n%s", stops[i]);
    buffer_pad(&text);
    assert_string_equal(data_run_skip(text.items, ';', true, false), stops[i]);
    VECTOR_FREE(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_in_every_radix),
      cmocka_unit_test(numbers_of_128_bits),
      cmocka_unit_test(a_run_is_converted_and_each_value_found_again),
      cmocka_unit_test(skipping_stops_at_anything_that_may_matter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
