// The operand grammar. The expressions' values are those that GNU as 2.40 gives.
#include "isa/x86/x86.h"
#include "parser/symbol.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
  Target target;
  Symbols symbols;
  OperandParser *parser;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = memory_zeroed(sizeof *fixture);
  fixture->symbols.private_prefix = ".L";
  target_from_triple("x86_64-linux-gnu", &fixture->target);
  fixture->parser = operand_parser_create(&fixture->target, &fixture->symbols);
  return 0;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  operand_parser_free(fixture->parser);
  symbols_free(&fixture->symbols);
  free(fixture);
  return 0;
}

static void precedence_is_the_assemblers(void **state) {
  static const struct {
    const char *text;
    int64_t value;
  } cases[] = {{"1|2+1", 4},  {"1+2&2", 3}, {"2*3<<1", 12}, {"1 ! 2", -3},  {"2>1", -1},    {"1<>1", 0},
               {"1 && 2", 1}, {"!0", 1},    {"~1", -2},     {"-7/2", -3},   {"7%4", 3},     {"'a", 97},
               {"'\\n'", 10}, {"0b11", 3},  {"017", 15},    {"-1>>60", 15}, {"a-a+(4)", 4}, {"2UL", 2}};
  Fixture *fixture = *state;
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Operand value = parse_expression(fixture->parser, text_of(cases[i].text));
    assert_true(operand_is_number(&value));
    assert_int_equal(value.constant, cases[i].value);
  }
}

static void addresses_read_alike_in_both_syntaxes(void **state) {
  static const char *const spellings[][2] = {{".att_syntax", "2*8(%rsp,%rax,4)"},
                                             {".att_syntax", "(8+8) ( %RSP , %rax )"},
                                             {".intel_syntax", "qword ptr [rsp+4*rax+16]"},
                                             {".intel_syntax", "8[RSP][rax*4+8]"}};
  Fixture *fixture = *state;
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    Mode mode = fixture->target.mode;
    assert_true(isa_x86_64.directive(text_of(spellings[i][0]), text_of(""), &mode));
    Operands operands;
    parse_operands(fixture->parser, text_of(spellings[i][1]), mode, &operands);
    assert_int_equal(operands.count, 1);
    assert_int_equal(operands.items[0].flags, OPERAND_MEMORY);
    assert_int_equal(operands.items[0].constant, 16);
    assert_int_equal(operands.items[0].base.number, X86_RSP);
    assert_true(operands.items[0].index.size && operands.items[0].index.number == X86_RAX);
  }
}

static void symbols_and_numeric_labels(void **state) {
  Fixture *fixture = *state;
  Operand value = parse_expression(fixture->parser, text_of("\"a b\" - (.) - -80"));
  assert_ptr_equal(value.symbol, symbols_find(&fixture->symbols, text_of("a b")));
  assert_ptr_equal(value.subtracted, &fixture->symbols.here);
  assert_int_equal(value.constant, 80);

  Symbol *ahead = parse_expression(fixture->parser, text_of("1f")).symbol;
  assert_ptr_equal(symbols_numeric_definition(&fixture->symbols, text_of("1")), ahead);
  assert_ptr_equal(parse_expression(fixture->parser, text_of("1b")).symbol, ahead);
  assert_ptr_not_equal(parse_expression(fixture->parser, text_of("1f")).symbol, ahead);
}

static void a_malformed_operand_spares_its_neighbours(void **state) {
  Fixture *fixture = *state;
  Operands operands;
  parse_operands(fixture->parser, text_of("$1, 2 ?? 3, %rbx"), fixture->target.mode, &operands);
  assert_int_equal(operands.count, 3);
  assert_true(operands.items[1].flags & OPERAND_MALFORMED);
  assert_int_equal(operands.items[2].base.number, X86_RBX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(precedence_is_the_assemblers),
      cmocka_unit_test(addresses_read_alike_in_both_syntaxes),
      cmocka_unit_test(symbols_and_numeric_labels),
      cmocka_unit_test(a_malformed_operand_spares_its_neighbours),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
