// Which reader takes each AArch64 mnemonic. All that are not here write their first operand and nothing else.
#include "isa/aarch64/statement.h"
#include "support/table.h"

typedef struct {
  const char *name;
  Reader *read; // NULL where it changes nothing that we follow
  bool parsed;  // the reader wants Statement.operands
  int variant;
} Mnemonic;

static void read_padding(Statement *statement) {
  statement->description->operation.flags |= OPERATION_PADDING;
}
static void read_ip1_signing(Statement *statement) { effect_clobber(statement->description, AARCH64_IP1); }
static void read_foreign(Statement *statement) { statement->description->origin = FOREIGN; }

static void read_unknowable(Statement *statement) {
  statement->description->operation.flags |= OPERATION_UNKNOWABLE;
}

// The label may be spelled like a register.
static void read_address(Statement *statement) {
  Text label = statement->arguments;
  parse_operands(statement->parser, text_take_field(&label), 0, &statement->operands);
  if (statement->operands.count) aarch64_clobber_operand(statement, &statement->operands.items[0]);
  parse_expression(statement->parser, label);
}

// clang-format off
static const Mnemonic mnemonics[] = {
    {"b", aarch64_read_direct, false, FLOW_JUMP},       {"bl", aarch64_read_direct, false, FLOW_CALL},
    {"bc", aarch64_read_direct, false, FLOW_BRANCH},    {"bal", aarch64_read_direct, false, FLOW_JUMP},
#define BRANCH(name, condition) {name, aarch64_read_branch, false, CONDITION_##condition}
    BRANCH("beq", EQUAL), BRANCH("bne", NOT_EQUAL), BRANCH("bcs", OTHER),  BRANCH("bhs", OTHER),
    BRANCH("bcc", OTHER), BRANCH("blo", OTHER),     BRANCH("bmi", OTHER),  BRANCH("bpl", OTHER),
    BRANCH("bvs", OTHER), BRANCH("bvc", OTHER),     BRANCH("bhi", OTHER),  BRANCH("bls", OTHER),
    BRANCH("bge", OTHER), BRANCH("blt", OTHER),     BRANCH("bgt", OTHER),  BRANCH("ble", OTHER),
    BRANCH("cbz", OTHER), BRANCH("cbnz", OTHER),    BRANCH("tbz", OTHER),  BRANCH("tbnz", OTHER),
    {"br", aarch64_read_indirect, true, FLOW_INDIRECT}, {"blr", aarch64_read_indirect, true, FLOW_CALL},
    {"ret", aarch64_read_return, true, 0},              {"retaa", aarch64_read_return, true, 0},
    {"retab", aarch64_read_return, true, 0},            {"svc", aarch64_read_system_call, false, 0},
    {"brk", aarch64_read_trap, true, OPERATION_RESUMES}, {"hlt", aarch64_read_trap, true, OPERATION_RESUMES},
    {"udf", aarch64_read_trap, true, OPERATION_IMPLAUSIBLE},
    {"eret", aarch64_read_trap, true, 0},               {"eretaa", aarch64_read_trap, true, 0},
    {"eretab", aarch64_read_trap, true, 0},             {"drps", aarch64_read_trap, true, 0},
    {"nop", read_padding, false, 0},                    {"hint", aarch64_read_hint, true, 0},

#define SIGNING(name, action) {name, aarch64_read_signing, false, action}
    SIGNING("paciasp", SIGNING_KEY_A), SIGNING("pacibsp", SIGNING_KEY_B),
    SIGNING("paciaz", SIGNING_KEY_A),  SIGNING("pacibz", SIGNING_KEY_B),
    SIGNING("autiasp", SIGNING_NONE),    SIGNING("autibsp", SIGNING_NONE),
    SIGNING("autiaz", SIGNING_NONE),     SIGNING("autibz", SIGNING_NONE),
    {"pacia", aarch64_read_explicit_signing, true, SIGNING_KEY_A},
    {"pacib", aarch64_read_explicit_signing, true, SIGNING_KEY_B},
    {"autia", aarch64_read_explicit_signing, true, SIGNING_NONE},
    {"autib", aarch64_read_explicit_signing, true, SIGNING_NONE},
    {"pacia1716", read_ip1_signing, false, 0},          {"pacib1716", read_ip1_signing, false, 0},
    {"autia1716", read_ip1_signing, false, 0},          {"autib1716", read_ip1_signing, false, 0},
    // These sign with the PC as well, which the assemblers' directives cannot say.
    {"paciasppc", read_unknowable, false, 0},           {"pacibsppc", read_unknowable, false, 0},
    {"pacm", read_unknowable, false, 0},

    {"mov", aarch64_read_move, true, 0},                {"fmov", aarch64_read_move, true, 0},
    {"umov", aarch64_read_move, true, 0},               {"ins", aarch64_read_move, true, 0},
    {"movz", aarch64_read_wide_move, true, 0},          {"movn", aarch64_read_wide_move, true, -1},
    {"movk", aarch64_read_insertion, true, 0},          {"orr", aarch64_read_or, true, 0},
    {"add", aarch64_read_sum, true, 1},                 {"adds", aarch64_read_sum, true, 1},
    {"sub", aarch64_read_sum, true, -1},                {"subs", aarch64_read_sum, true, -1},
    {"and", aarch64_read_and, true, 0},                 {"bic", aarch64_read_and, true, -1},
    {"lsl", aarch64_read_shift, true, 0},               {"mul", aarch64_read_product, true, 0},
    {"cmp", aarch64_read_comparison, true, 0},
    {"adr", read_address, false, 0},                    {"adrp", read_address, false, 0},
    {"addvl", aarch64_read_scaled_sum, true, VECTOR_UNITS},
    {"addpl", aarch64_read_scaled_sum, true, PREDICATE_UNITS},
    {"rdvl", aarch64_read_scaled_sum, true, VECTOR_UNITS},
    {"cntb", aarch64_read_count, true, 8},              {"cnth", aarch64_read_count, true, 4},
    {"cntw", aarch64_read_count, true, 2},              {"cntd", aarch64_read_count, true, 1},
    {"incb", aarch64_read_scaled_step, true, 8},        {"decb", aarch64_read_scaled_step, true, -8},
    {"inch", aarch64_read_scaled_step, true, 4},        {"dech", aarch64_read_scaled_step, true, -4},
    {"incw", aarch64_read_scaled_step, true, 2},        {"decw", aarch64_read_scaled_step, true, -2},
    {"incd", aarch64_read_scaled_step, true, 1},        {"decd", aarch64_read_scaled_step, true, -1},

#define LOAD(name, size) {name, aarch64_read_load, true, size}
#define STORE(name, size) {name, aarch64_read_store, true, size}
    LOAD("ldr", WHOLE_REGISTER),    LOAD("ldur", WHOLE_REGISTER),  LOAD("ldp", WHOLE_REGISTER),
    LOAD("ldnp", WHOLE_REGISTER),   LOAD("ldrsw", 4),              LOAD("ldpsw", 4),
    STORE("str", WHOLE_REGISTER),   STORE("stur", WHOLE_REGISTER), STORE("stp", WHOLE_REGISTER),
    STORE("stnp", WHOLE_REGISTER),  STORE("stgp", WHOLE_REGISTER),
    STORE("strb", 1), STORE("sturb", 1), STORE("strh", 2), STORE("sturh", 2),
    {"ld1", aarch64_read_structure_load, true, 1},      {"st1", aarch64_read_structure_store, true, 1},
    {"ld2", aarch64_read_structure_load, true, 2},      {"st2", aarch64_read_structure_store, true, 2},
    {"ld3", aarch64_read_structure_load, true, 3},      {"st3", aarch64_read_structure_store, true, 3},
    {"ld4", aarch64_read_structure_load, true, 4},      {"st4", aarch64_read_structure_store, true, 4},
    {"ldxp", aarch64_read_other_transfer, true, WRITES_FIRST | WRITES_SECOND},
    {"ldaxp", aarch64_read_other_transfer, true, WRITES_FIRST | WRITES_SECOND},
    {"ldiapp", aarch64_read_other_transfer, true, WRITES_FIRST | WRITES_SECOND},

#define INERT(name) {name, NULL, false, 0}
    INERT("cmn"),     INERT("tst"),     INERT("ccmp"),    INERT("ccmn"),    INERT("cmpp"),   INERT("fcmp"),
    INERT("fcmpe"),   INERT("fccmp"),   INERT("fccmpe"),  INERT("ctermeq"), INERT("ctermne"), INERT("rmif"),
    INERT("setf8"),   INERT("setf16"),  INERT("wfet"),    INERT("wfit"),    INERT("msr"),    INERT("sys"),
    INERT("dc"),      INERT("ic"),      INERT("at"),      INERT("tlbi"),    INERT("dmb"),    INERT("dsb"),
    INERT("isb"),     INERT("bti"),     INERT("yield"),   INERT("clrex"),   INERT("prfm"),   INERT("prfum"),
    INERT("xpaclri"), INERT("csdb"),    INERT("sb"),      INERT("wfe"),     INERT("wfi"),    INERT("sev"),
    INERT("sevl"),    INERT("smstart"), INERT("smstop"),  INERT("gcspushm"), INERT("gcsss1"), INERT("gcsstr"),

    // What nearly every function of x86, ARM, RISC-V, MIPS or s390x has one of.
#define OTHER_ISA(name) {name, read_foreign, false, 0}
    OTHER_ISA("push"),  OTHER_ISA("pushq"), OTHER_ISA("pushl"), OTHER_ISA("pop"),  OTHER_ISA("movq"),
    OTHER_ISA("movl"),  OTHER_ISA("call"),  OTHER_ISA("callq"), OTHER_ISA("jmp"),  OTHER_ISA("retq"),
    OTHER_ISA("lea"),   OTHER_ISA("leaq"),  OTHER_ISA("bx"),    OTHER_ISA("addi"), OTHER_ISA("addiu"),
    OTHER_ISA("li"),    OTHER_ISA("jr"),    OTHER_ISA("stmg"),  OTHER_ISA("lgr"),  OTHER_ISA("brasl"),
};

// Families with many suffixes for size, ordering or key. The first that matches counts.
static const Mnemonic prefixes[] = {
    {"bra", aarch64_read_indirect, true, FLOW_INDIRECT}, {"blra", aarch64_read_indirect, true, FLOW_CALL},
    BRANCH("cb", OTHER),
#define TRANSFER(name, written) {name, aarch64_read_other_transfer, true, written}
    TRANSFER("casp", WRITES_FIRST | WRITES_SECOND),   TRANSFER("swpp", WRITES_FIRST | WRITES_SECOND),
    TRANSFER("ldclrp", WRITES_FIRST | WRITES_SECOND), TRANSFER("ldsetp", WRITES_FIRST | WRITES_SECOND),
    TRANSFER("swp", WRITES_SECOND),   TRANSFER("ldadd", WRITES_SECOND), TRANSFER("ldclr", WRITES_SECOND),
    TRANSFER("ldeor", WRITES_SECOND), TRANSFER("ldset", WRITES_SECOND), TRANSFER("ldsm", WRITES_SECOND),
    TRANSFER("ldum", WRITES_SECOND),  TRANSFER("ld", WRITES_FIRST),     TRANSFER("stx", WRITES_FIRST),
    TRANSFER("stlx", WRITES_FIRST),   TRANSFER("st64bv", WRITES_FIRST), TRANSFER("st", 0),
};
// clang-format on

static NameTable mnemonic_table = NAME_TABLE(mnemonics);

static const Mnemonic *find_mnemonic(Text name) {
  static const Mnemonic other = {"", aarch64_read_other, true, 0};
  const Mnemonic *found = name_table_find(&mnemonic_table, name);
  for (size_t i = 0; !found && i < COUNT_OF(prefixes); i++)
    if (name.start[0] == prefixes[i].name[0] && text_starts_with(name, prefixes[i].name))
      found = &prefixes[i];
  return found ? found : &other;
}

enum { MAX_MNEMONIC = 24, OPERANDS_READ_BLINDLY = 4 };

void aarch64_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                      Description *description) {
  char room[MAX_MNEMONIC];
  Text name = text_fold(mnemonic, room, sizeof room);
  const char *dot = strchrnul(room, '.');
  Statement statement;
  statement.target = target;
  statement.parser = parser;
  statement.mnemonic = text_between(name.start, dot);
  statement.suffix = text_between(dot, text_end(name));
  statement.arguments = arguments;
  statement.description = description;
  const Mnemonic *row = find_mnemonic(statement.mnemonic);
  statement.variant = row->variant;
  if (row->parsed) {
    parse_operands(parser, arguments, mode, &statement.operands);
    for (size_t i = statement.operands.count; i < OPERANDS_READ_BLINDLY; i++)
      statement.operands.items[i] = (Operand){.flags = OPERAND_OPAQUE};
  }
  description->size = AARCH64_INSTRUCTION_SIZE;
  if (row->read) row->read(&statement);
}
