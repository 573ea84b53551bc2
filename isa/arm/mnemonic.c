// The mnemonics that do more than write their first operand, and the suffixes that any may carry.
#include "isa/arm/arm.h"
#include "support/table.h"

enum { FIRST = 1, SECOND = 2, THIRD = 4, FOURTH = 8 };

#define ARITHMETIC(name, describer)                                                                          \
  { name, describer, TRAIT_MAY_SET_FLAGS, FIRST }
#define WRITES(name, operands)                                                                               \
  { name, arm_describe_writes, 0, operands }
#define WRITES_FLAGS(name)                                                                                   \
  { name, arm_describe_writes, TRAIT_SETS_FLAGS, 0 }
#define LONG_MULTIPLY(name)                                                                                  \
  { name, arm_describe_writes, TRAIT_MAY_SET_FLAGS, FIRST | SECOND }
#define IF_THEN(name, pattern)                                                                               \
  { name, arm_describe_if_then, TRAIT_OWN_SYNTAX, pattern }
#define LOAD(name, size)                                                                                     \
  { name, arm_describe_transfer, TRAIT_LOADS, size }
#define STORE(name, size)                                                                                    \
  { name, arm_describe_transfer, 0, size }
#define BLOCK(name, traits)                                                                                  \
  { name, arm_describe_block, traits, 0 }
#define STRUCTURE(name, traits, interleaving)                                                                \
  { name, arm_describe_structure, TRAIT_OWN_SYNTAX | (traits), interleaving }
#define EXCLUSIVE(name)                                                                                      \
  { name, arm_describe_store_exclusive, 0, 0 }

// The four ways through a block: increment or decrement, after or before.
enum {
  STORE_IA = 0,
  STORE_IB = TRAIT_STEPS_FIRST,
  STORE_DA = TRAIT_DESCENDS,
  STORE_DB = TRAIT_DESCENDS | TRAIT_STEPS_FIRST,
  LOAD_IA = TRAIT_LOADS | STORE_IA,
  LOAD_IB = TRAIT_LOADS | STORE_IB,
  LOAD_DA = TRAIT_LOADS | STORE_DA,
  LOAD_DB = TRAIT_LOADS | STORE_DB,
};

// clang-format off
static const Mnemonic mnemonics[] = {
    ARITHMETIC("mov", arm_describe_move), ARITHMETIC("mvn", arm_describe_move_not),
    ARITHMETIC("add", arm_describe_add), ARITHMETIC("sub", arm_describe_subtract),
    ARITHMETIC("rsb", arm_describe_reverse_subtract), ARITHMETIC("neg", arm_describe_negate),
    ARITHMETIC("orr", arm_describe_or), ARITHMETIC("lsl", arm_describe_shift),
    ARITHMETIC("adc", arm_describe_writes), ARITHMETIC("sbc", arm_describe_writes),
    ARITHMETIC("rsc", arm_describe_writes), ARITHMETIC("and", arm_describe_and),
    ARITHMETIC("bic", arm_describe_clear), ARITHMETIC("eor", arm_describe_writes),
    ARITHMETIC("orn", arm_describe_writes), ARITHMETIC("asr", arm_describe_writes),
    ARITHMETIC("lsr", arm_describe_writes), ARITHMETIC("ror", arm_describe_writes),
    ARITHMETIC("rrx", arm_describe_writes), ARITHMETIC("mul", arm_describe_writes),
    ARITHMETIC("mla", arm_describe_writes),
    {"cpy", arm_describe_move, 0, 0}, {"movw", arm_describe_move, 0, 0},
    {"movt", arm_describe_move_top, 0, 0}, {"bfc", arm_describe_clear, 0, 0},
    {"addw", arm_describe_add, 0, 0}, {"subw", arm_describe_subtract, 0, 0},
    {"adr", arm_describe_address, 0, 0}, {"adrl", arm_describe_address, 0, 8},

    {"cmp", arm_describe_compare, TRAIT_SETS_FLAGS | TRAIT_MAY_SET_FLAGS, 0},
    WRITES_FLAGS("cmn"), WRITES_FLAGS("tst"), WRITES_FLAGS("teq"), WRITES_FLAGS("cmns"), WRITES_FLAGS("tsts"),
    WRITES_FLAGS("teqs"), WRITES_FLAGS("msr"), WRITES_FLAGS("fmstat"),
    {"vmrs", arm_describe_status_read, 0, FIRST}, {"fmrx", arm_describe_status_read, 0, FIRST},
    {"mrc", arm_describe_status_read, 0, THIRD}, {"mrc2", arm_describe_status_read, 0, THIRD},

    LONG_MULTIPLY("umull"), LONG_MULTIPLY("smull"), LONG_MULTIPLY("umlal"), LONG_MULTIPLY("smlal"),
    WRITES("umaal", FIRST | SECOND), WRITES("smlalbb", FIRST | SECOND), WRITES("smlalbt", FIRST | SECOND),
    WRITES("smlaltb", FIRST | SECOND), WRITES("smlaltt", FIRST | SECOND), WRITES("smlald", FIRST | SECOND),
    WRITES("smlaldx", FIRST | SECOND), WRITES("smlsld", FIRST | SECOND), WRITES("smlsldx", FIRST | SECOND),
    WRITES("vswp", FIRST | SECOND), WRITES("vtrn", FIRST | SECOND), WRITES("vzip", FIRST | SECOND),
    WRITES("vuzp", FIRST | SECOND), WRITES("fmrrd", FIRST | SECOND), WRITES("fmrrs", FIRST | SECOND),
    WRITES("mrrc", THIRD | FOURTH), WRITES("mrrc2", THIRD | FOURTH),
    WRITES("vcmp", 0), WRITES("vcmpe", 0), WRITES("fcmpd", 0), WRITES("fcmps", 0), WRITES("fcmped", 0),
    WRITES("fcmpes", 0), WRITES("fcmpzd", 0), WRITES("fcmpzs", 0), WRITES("fcmpezd", 0), WRITES("fcmpezs", 0),
    WRITES("pld", 0), WRITES("pldw", 0), WRITES("pli", 0), WRITES("dmb", 0), WRITES("dsb", 0), WRITES("isb", 0),
    {"vmov", arm_describe_vector_move, 0, 0},
    {"nop", arm_describe_padding, 0, 0},
    IF_THEN("it", 0x8), IF_THEN("itt", 0x4), IF_THEN("ite", 0xc),
    IF_THEN("ittt", 0x2), IF_THEN("itte", 0x6), IF_THEN("itet", 0xa), IF_THEN("itee", 0xe),
    IF_THEN("itttt", 0x1), IF_THEN("ittte", 0x3), IF_THEN("ittet", 0x5), IF_THEN("ittee", 0x7),
    IF_THEN("itett", 0x9), IF_THEN("itete", 0xb), IF_THEN("iteet", 0xd), IF_THEN("iteee", 0xf),

    {"b", arm_describe_branch, TRAIT_OWN_SYNTAX, 0}, {"bl", arm_describe_call, TRAIT_OWN_SYNTAX, 0},
    {"blx", arm_describe_call_and_exchange, 0, 0}, {"blxns", arm_describe_call_and_exchange, 0, 0},
    {"bx", arm_describe_exchange, 0, 0}, {"bxj", arm_describe_exchange, 0, 0},
    {"bxns", arm_describe_exchange, 0, 0},
    {"cbz", arm_describe_test_and_branch, TRAIT_OWN_SYNTAX, 0}, {"cbnz", arm_describe_test_and_branch, TRAIT_OWN_SYNTAX, 0},
    {"tbb", arm_describe_table_branch, 0, FORM_BYTE_TABLE},
    {"tbh", arm_describe_table_branch, 0, FORM_HALFWORD_TABLE},
    {"svc", arm_describe_system_call, TRAIT_SETS_FLAGS, 0},
    {"swi", arm_describe_system_call, TRAIT_SETS_FLAGS, 0},
    {"udf", arm_describe_trap, 0, 0}, {"trap", arm_describe_trap, 0, 0},
    {"bkpt", arm_describe_breakpoint, 0, 0}, {"hlt", arm_describe_breakpoint, 0, 0},
    {"eret", arm_describe_exception_return, 0, 0}, {"rfe", arm_describe_exception_return, 0, 0},
    {"rfeia", arm_describe_exception_return, 0, 0}, {"rfeib", arm_describe_exception_return, 0, 0},
    {"rfeda", arm_describe_exception_return, 0, 0}, {"rfedb", arm_describe_exception_return, 0, 0},
    {"rfefd", arm_describe_exception_return, 0, 0},

    // A size of 0 is that of the register.
    LOAD("ldr", 4), LOAD("ldrb", 1), LOAD("ldrsb", 1), LOAD("ldsb", 1), LOAD("ldrh", 2), LOAD("ldrsh", 2),
    LOAD("ldsh", 2), LOAD("ldrd", 8), LOAD("ldrt", 4), LOAD("ldrbt", 1), LOAD("ldrsbt", 1), LOAD("ldrht", 2),
    LOAD("ldrsht", 2), LOAD("ldrexd", 8), LOAD("ldaexd", 8), LOAD("vldr", 0), LOAD("fldd", 0), LOAD("flds", 0),
    STORE("str", 4), STORE("strb", 1), STORE("strh", 2), STORE("strd", 8), STORE("strt", 4), STORE("strbt", 1),
    STORE("strht", 2), STORE("stl", 4), STORE("stlb", 1), STORE("stlh", 2), STORE("vstr", 0), STORE("fstd", 0),
    STORE("fsts", 0),
    EXCLUSIVE("strex"), EXCLUSIVE("strexb"), EXCLUSIVE("strexh"), EXCLUSIVE("strexd"), EXCLUSIVE("stlex"),
    EXCLUSIVE("stlexb"), EXCLUSIVE("stlexh"), EXCLUSIVE("stlexd"), EXCLUSIVE("swp"), EXCLUSIVE("swpb"),

    BLOCK("push", STORE_DB | TRAIT_ON_STACK), BLOCK("vpush", STORE_DB | TRAIT_ON_STACK),
    BLOCK("pop", LOAD_IA | TRAIT_ON_STACK), BLOCK("vpop", LOAD_IA | TRAIT_ON_STACK),
    BLOCK("stm", STORE_IA), BLOCK("stmia", STORE_IA), BLOCK("stmea", STORE_IA), BLOCK("stmib", STORE_IB),
    BLOCK("stmfa", STORE_IB), BLOCK("stmda", STORE_DA), BLOCK("stmed", STORE_DA), BLOCK("stmdb", STORE_DB),
    BLOCK("stmfd", STORE_DB),
    BLOCK("ldm", LOAD_IA), BLOCK("ldmia", LOAD_IA), BLOCK("ldmfd", LOAD_IA), BLOCK("ldmib", LOAD_IB),
    BLOCK("ldmed", LOAD_IB), BLOCK("ldmda", LOAD_DA), BLOCK("ldmfa", LOAD_DA), BLOCK("ldmdb", LOAD_DB),
    BLOCK("ldmea", LOAD_DB),
    BLOCK("vstm", STORE_IA), BLOCK("vstmia", STORE_IA), BLOCK("vstmdb", STORE_DB),
    BLOCK("vldm", LOAD_IA), BLOCK("vldmia", LOAD_IA), BLOCK("vldmdb", LOAD_DB),
    BLOCK("fstmiad", STORE_IA), BLOCK("fstmead", STORE_IA), BLOCK("fstmdbd", STORE_DB), BLOCK("fstmfdd", STORE_DB),
    BLOCK("fstmias", STORE_IA), BLOCK("fstmeas", STORE_IA), BLOCK("fstmdbs", STORE_DB), BLOCK("fstmfds", STORE_DB),
    BLOCK("fldmiad", LOAD_IA), BLOCK("fldmfdd", LOAD_IA), BLOCK("fldmdbd", LOAD_DB), BLOCK("fldmead", LOAD_DB),
    BLOCK("fldmias", LOAD_IA), BLOCK("fldmfds", LOAD_IA), BLOCK("fldmdbs", LOAD_DB), BLOCK("fldmeas", LOAD_DB),
    BLOCK("fstmiax", STORE_IA | TRAIT_SPARE_WORD), BLOCK("fstmeax", STORE_IA | TRAIT_SPARE_WORD),
    BLOCK("fstmdbx", STORE_DB | TRAIT_SPARE_WORD), BLOCK("fstmfdx", STORE_DB | TRAIT_SPARE_WORD),
    BLOCK("fldmiax", LOAD_IA | TRAIT_SPARE_WORD), BLOCK("fldmfdx", LOAD_IA | TRAIT_SPARE_WORD),
    BLOCK("fldmdbx", LOAD_DB | TRAIT_SPARE_WORD), BLOCK("fldmeax", LOAD_DB | TRAIT_SPARE_WORD),
    STRUCTURE("vld1", TRAIT_LOADS, 1), STRUCTURE("vst1", 0, 1),
    STRUCTURE("vld2", TRAIT_LOADS, 2), STRUCTURE("vld3", TRAIT_LOADS, 3), STRUCTURE("vld4", TRAIT_LOADS, 4),
    STRUCTURE("vst2", 0, 2), STRUCTURE("vst3", 0, 3), STRUCTURE("vst4", 0, 4),
};

static const struct Suffix {
  const char *name;
  uint8_t condition;
} conditions[] = {
    {"eq", 0}, {"ne", 1}, {"cs", 2}, {"hs", 2}, {"cc", 3}, {"lo", 3}, {"ul", 3}, {"mi", 4}, {"pl", 5}, {"vs", 6},
    {"vc", 7}, {"hi", 8}, {"ls", 9}, {"ge", 10}, {"lt", 11}, {"gt", 12}, {"le", 13}, {"al", WHEN_ALWAYS},
};
// clang-format on

enum { CONDITION_LENGTH = 2, LONGEST_MNEMONIC = 15 };

static NameTable condition_table = NAME_TABLE(conditions);

uint8_t arm_read_condition(Text name) {
  char room[LONGEST_MNEMONIC + 1];
  const struct Suffix *suffix = name_table_find(&condition_table, text_fold(name, room, sizeof room));
  return suffix ? suffix->condition : WHEN_ALWAYS;
}

static bool find_unconditional(Text name, Spelling *spelling) {
  static NameTable table = NAME_TABLE(mnemonics);
  const Mnemonic *mnemonic = name_table_find(&table, name);
  bool suffixed = !mnemonic && text_ends_with(name, "s");
  if (suffixed) mnemonic = name_table_find(&table, (Text){name.start, name.length - 1});
  if (!mnemonic || (suffixed && !(mnemonic->traits & TRAIT_MAY_SET_FLAGS))) return false;
  spelling->mnemonic = mnemonic;
  spelling->sets_flags = suffixed || (mnemonic->traits & TRAIT_SETS_FLAGS);
  return true;
}

// Unified syntax puts the condition last (`ldrbeq`), and the older, divided syntax further in (`ldreqb`).
static void find_conditional(Text name, Spelling *spelling) {
  for (size_t end = name.length; end > CONDITION_LENGTH; end--) {
    size_t start = end - CONDITION_LENGTH;
    const struct Suffix *suffix =
        name_table_find(&condition_table, (Text){name.start + start, CONDITION_LENGTH});
    if (!suffix) continue;
    char bare[LONGEST_MNEMONIC];
    memcpy(bare, name.start, start);
    memcpy(bare + start, name.start + end, name.length - end);
    if (!find_unconditional((Text){bare, name.length - CONDITION_LENGTH}, spelling)) continue;
    spelling->condition = suffix->condition;
    return;
  }
}

Spelling arm_read_mnemonic(Text mnemonic) {
  Spelling spelling = {.condition = WHEN_ALWAYS};
  const char *dot = memchr(mnemonic.start, '.', mnemonic.length);
  if (dot) {
    Text qualifier = text_between(dot, text_end(mnemonic));
    spelling.width = text_is_folded(qualifier, ".w") ? 4 : text_is_folded(qualifier, ".n") ? 2 : 0;
    mnemonic = text_between(mnemonic.start, dot);
  }
  char room[LONGEST_MNEMONIC + 1];
  Text name = text_fold(mnemonic, room, sizeof room);
  if (!find_unconditional(name, &spelling)) find_conditional(name, &spelling);
  return spelling;
}
