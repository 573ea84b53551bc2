// What MIPS instructions and the assembler's macros do to registers and memory.
#include "isa/mips/mips.h"
#include "parser/symbol.h"

const Operand *mips_operand(const MipsStatement *statement, size_t index) {
  static const Operand missing = {.flags = OPERAND_OPAQUE};
  return index < statement->operands.count ? &statement->operands.items[index] : &missing;
}

uint8_t mips_register(const MipsStatement *statement, size_t index) {
  const Operand *operand = mips_operand(statement, index);
  return operand_is_register(operand) ? operand->base.number : NO_REGISTER;
}

// $0 reads as a constant and ignores writes, and so does NO_REGISTER. Under fp=64, the number of an odd float
// register stands for the upper half of the even one, and the odd register itself is never preserved.
static uint8_t followed(const MipsStatement *statement, size_t index) {
  uint8_t reg = mips_register(statement, index);
  bool is_separate = reg >= F0 && reg % 2 && (statement->mode & MODE_WIDE_FLOATS);
  return reg == ZERO || is_separate ? NO_REGISTER : reg;
}

// The other register of a pair.
static uint8_t next_register(uint8_t reg) { return reg >= RA && reg % 2 ? NO_REGISTER : (uint8_t)(reg + 1); }

static void write_first(const MipsStatement *statement) {
  effect_clobber(statement->description, followed(statement, 0));
}

static void write_pair(const MipsStatement *statement) {
  write_first(statement);
  effect_clobber(statement->description, next_register(followed(statement, 0)));
}

static void write_nothing(const MipsStatement *statement) { (void)statement; }
static void read_nop(const MipsStatement *statement) {
  statement->description->operation.flags |= OPERATION_PADDING;
}

static void copy(const MipsStatement *statement, uint8_t destination, size_t source, int64_t offset) {
  if (destination == NO_REGISTER) return;
  uint8_t base = followed(statement, source);
  if (base == NO_REGISTER && mips_register(statement, source) != ZERO)
    effect_clobber(statement->description, destination);
  else effect_set(statement->description, destination, base, (int32_t)offset);
}

static void read_move(const MipsStatement *statement) { copy(statement, followed(statement, 0), 1, 0); }
static void read_move_to_float(const MipsStatement *statement) {
  copy(statement, followed(statement, 1), 0, 0);
}

static void read_move_to_upper_half(const MipsStatement *statement) {
  copy(statement, next_register(followed(statement, 1)), 0, 0);
}

// The detail is an EffectKind. The last operand may be a number, and the first source may be left out.
static void read_arithmetic(const MipsStatement *statement) {
  EffectKind kind = (EffectKind)statement->detail;
  size_t last = statement->operands.count > 2 ? 2 : 1;
  const Operand *second = mips_operand(statement, last);
  uint8_t rd = followed(statement, 0), rs = mips_register(statement, last - 1),
          rt = mips_register(statement, last);
  uint32_t number = (uint32_t)second->constant;
  bool has_number = operand_is_number(second), adds = kind == EFFECT_ADD || kind == EFFECT_SUBTRACT;
  if (rs == NO_REGISTER || (rt == NO_REGISTER && !has_number)) write_first(statement);
  else if (has_number && (adds || (kind == EFFECT_OR && rs == ZERO)))
    copy(statement, rd, last - 1, kind == EFFECT_SUBTRACT ? 0 - number : number);
  else if (has_number) effect_add(statement->description, kind, rd, rs, (int32_t)number);
  else if (rt == ZERO) copy(statement, rd, last - 1, 0);
  else if (rs == ZERO && (kind == EFFECT_ADD || kind == EFFECT_OR)) copy(statement, rd, last, 0);
  else if (adds) effect_combine(statement->description, kind, rd, rs, rt);
  else write_first(statement);
}

static void read_stack_step(const MipsStatement *statement) {
  const Operand *step = mips_operand(statement, 0);
  if (operand_is_number(step)) effect_set(statement->description, SP, SP, step->constant);
  else effect_clobber(statement->description, SP);
}

// `li`, `lui` and `la`. The detail is a shift.
static void read_value(const MipsStatement *statement) {
  const Operand *value = mips_operand(statement, 1);
  uint8_t base = value->base.size && value->base.number != ZERO ? value->base.number : NO_REGISTER;
  if (!operand_is_absolute(value) || (value->base.size && value->base.number == NO_REGISTER))
    write_first(statement);
  else
    effect_set(statement->description, followed(statement, 0), base,
               (int32_t)((uint32_t)value->constant << statement->detail));
}

// Moves one register to or from the address in the last operand, plus `skip`.
static void transfer(const MipsStatement *statement, bool loads, uint8_t reg, int skip, uint8_t size) {
  const Operand *address = mips_operand(statement, statement->operands.count - 1);
  if ((address->flags & OPERAND_MEMORY) && operand_is_absolute(address) && address->base.size &&
      address->base.number < F0)
    (loads ? effect_load : effect_store)(statement->description, reg, address->base.number,
                                         (int64_t)(int32_t)address->constant + skip, size);
  else if (loads) effect_add(statement->description, EFFECT_FORGET, reg, NO_REGISTER, 0);
}

// Moves registers to or from consecutive words. One that is also the base is loaded last.
static void transfer_all(const MipsStatement *statement, bool loads, const uint8_t *registers, int count) {
  uint8_t base = mips_operand(statement, statement->operands.count - 1)->base.number;
  for (int is_base = 0; is_base < 2; is_base++)
    for (int i = 0; i < count; i++)
      if ((registers[i] == base) == is_base) transfer(statement, loads, registers[i], 4 * i, 4);
}

static void read_load(const MipsStatement *statement) {
  transfer(statement, true, followed(statement, 0), 0, 4);
}

// The detail is the size.
static void read_store(const MipsStatement *statement) {
  transfer(statement, false, followed(statement, 0), 0, (uint8_t)statement->detail);
}

// A double or two general registers. The detail says whether it loads.
static void read_pair(const MipsStatement *statement) {
  uint8_t first = followed(statement, 0), second = next_register(first);
  bool swapped = first >= F0 && statement->target->big_endian;
  transfer_all(statement, statement->detail, (uint8_t[]){swapped ? second : first, swapped ? first : second},
               2);
}

static RegisterSet listed_registers(const Operand *operand) {
  bool counts = operand_is_register(operand) && operand->base.number < F0;
  return counts ? (operand->list | REGISTER_BIT(operand->base.number)) & REGISTER_RANGE(ZERO, RA) : 0;
}

// microMIPS's `swm $16-$18, $31, 8($sp)`. The detail says whether it loads.
static void read_multiple(const MipsStatement *statement) {
  RegisterSet set = 0;
  for (size_t i = 0; i < statement->operands.count; i++) set |= listed_registers(mips_operand(statement, i));
  uint8_t registers[32];
  int count = 0;
  REGISTERS_EACH (reg, set & ~REGISTER_RANGE(T8, SP)) registers[count++] = (uint8_t)reg;
  transfer_all(statement, statement->detail, registers, count);
}

// MIPS16e's `save $4, 32, $16-$17, $31`, in which arguments come before the size and go to the caller's
// frame. The detail says whether it restores.
static void read_frame(const MipsStatement *statement) {
  Description *description = statement->description;
  RegisterSet set = 0;
  int64_t size = -1;
  for (size_t i = 0; i < statement->operands.count; i++) {
    const Operand *operand = mips_operand(statement, i);
    if (operand_is_number(operand)) size = (int16_t)operand->constant;
    set |= listed_registers(operand) & ~REGISTER_RANGE(T8, SP) &
           (size < 0 ? ~REGISTER_RANGE(A0, A3) : ~(RegisterSet)0);
  }
  if (size < 0) description->operation.flags |= OPERATION_UNKNOWABLE;
  if (!statement->detail) effect_set(description, SP, SP, -size);
  int64_t offset = size - (int64_t)4 * __builtin_popcountll(set);
  REGISTERS_EACH (reg, set) {
    (statement->detail ? effect_load : effect_store)(description, (uint8_t)reg, SP, offset, 4);
    offset += 4;
  }
  if (statement->detail) effect_set(description, SP, SP, size);
}

static void read_two_moves(const MipsStatement *statement) {
  write_first(statement);
  effect_clobber(statement->description, followed(statement, 1));
}

// MIPS16 compares into $24.
static void read_comparison(const MipsStatement *statement) {
  if (statement->mode & MODE_MIPS16) effect_clobber(statement->description, T8);
  else write_first(statement);
}

// clang-format off
#define ARITHMETIC(name, kind) {name, read_arithmetic, kind}
#define INERT(name) {name, write_nothing, 0}

// What is neither here nor among the transfers writes its first operand.
static const MipsMnemonic mnemonics[] = {
    ARITHMETIC("add", EFFECT_ADD), ARITHMETIC("addu", EFFECT_ADD), ARITHMETIC("addu16", EFFECT_ADD),
    ARITHMETIC("addi", EFFECT_ADD), ARITHMETIC("addiu", EFFECT_ADD),
    ARITHMETIC("addius5", EFFECT_ADD), ARITHMETIC("addiur2", EFFECT_ADD), {"addiusp", read_stack_step, 0},
    ARITHMETIC("sub", EFFECT_SUBTRACT), ARITHMETIC("subu", EFFECT_SUBTRACT),
    ARITHMETIC("subu16", EFFECT_SUBTRACT),
    ARITHMETIC("or", EFFECT_OR), ARITHMETIC("ori", EFFECT_OR), ARITHMETIC("sll", EFFECT_SHIFT),
    {"li", read_value, 0}, {"li16", read_value, 0}, {"lui", read_value, 16}, {"la", read_value, 0},
    {"move", read_move, 0}, {"move16", read_move, 0}, {"movep", read_two_moves, 0},
    {"mfc1", read_move, 0}, {"mtc1", read_move_to_float, 0}, {"mthc1", read_move_to_upper_half, 0},
    {"slt", read_comparison, 0}, {"sltu", read_comparison, 0}, {"slti", read_comparison, 0},
    {"sltiu", read_comparison, 0}, {"cmp", read_comparison, 0}, {"cmpi", read_comparison, 0},

    {"lw", read_load, 0}, {"lw16", read_load, 0}, {"lwsp", read_load, 0}, {"ulw", read_load, 0},
    {"lwc1", read_load, 0}, {"l.s", read_load, 0},
    {"sb", read_store, 1}, {"sb16", read_store, 1}, {"sh", read_store, 2}, {"sh16", read_store, 2},
    {"ush", read_store, 2}, {"sw", read_store, 4}, {"sw16", read_store, 4}, {"swsp", read_store, 4},
    {"usw", read_store, 4}, {"swc1", read_store, 4}, {"s.s", read_store, 4},
    {"swl", read_store, 1}, {"swr", read_store, 1},
    {"ld", read_pair, true}, {"uld", read_pair, true}, {"lwp", read_pair, true},
    {"ldc1", read_pair, true}, {"l.d", read_pair, true},
    {"sd", read_pair, false}, {"usd", read_pair, false}, {"swp", read_pair, false},
    {"sdc1", read_pair, false}, {"s.d", read_pair, false},
    {"lwm", read_multiple, true}, {"lwm16", read_multiple, true}, {"lwm32", read_multiple, true},
    {"swm", read_multiple, false}, {"swm16", read_multiple, false}, {"swm32", read_multiple, false},
    {"save", read_frame, false}, {"restore", read_frame, true},
    {"ldxc1", write_pair, 0}, {"luxc1", write_pair, 0},

    INERT(".cpload"), INERT(".cprestore"), {".cpadd", write_first, 0},
    {"nop", read_nop, 0}, INERT("ssnop"), INERT("ehb"), INERT("sync"), INERT("pause"), INERT("wait"),
    INERT("mult"), INERT("multu"), INERT("madd"), INERT("maddu"), INERT("msub"), INERT("msubu"),
    INERT("mthi"), INERT("mtlo"), INERT("mthlip"), INERT("wrdsp"), INERT("wrpgpr"),
    INERT("mtc0"), INERT("mtc2"), INERT("mthc0"), INERT("mthc2"), INERT("ctc0"), INERT("ctc1"), INERT("ctc2"),
    INERT("tne"), INERT("tge"), INERT("tgeu"), INERT("tlt"), INERT("tltu"),
    INERT("teqi"), INERT("tnei"), INERT("tgei"), INERT("tgeiu"), INERT("tlti"), INERT("tltiu"),
    INERT("swxc1"), INERT("sdxc1"), INERT("suxc1"), INERT("sbe"), INERT("she"), INERT("swe"),
    INERT("lwc2"), INERT("ldc2"), INERT("swc2"), INERT("sdc2"), INERT("lwc3"), INERT("swc3"),
    INERT("st.b"), INERT("st.h"), INERT("st.w"), INERT("st.d"),
    INERT("cmp.eq.ph"), INERT("cmp.lt.ph"), INERT("cmp.le.ph"),
    INERT("cmpu.eq.qb"), INERT("cmpu.lt.qb"), INERT("cmpu.le.qb"),
};
// clang-format on

static NameTable mnemonic_table = NAME_TABLE(mnemonics);

// The first suffix gives the result's format, as in `cvt.d.w`.
static bool yields_pair(Text name) {
  const char *dot = memchr(name.start, '.', name.length);
  return dot && dot + 1 < text_end(name) && (dot[1] == 'd' || dot[1] == 'l' || dot[1] == 'p');
}

static void read_unlisted(const MipsStatement *statement, Text name) {
  if (text_starts_with(name, "c.") || text_starts_with(name, "cabs.")) return;
  if (mips_register(statement, 0) >= F0 && yields_pair(name)) write_pair(statement);
  else write_first(statement);
  if (!mips_operand(statement, 0)->base.size && !mips_operand(statement, 1)->base.size)
    statement->description->origin = ODD;
}

// Notes whose address goes to $25, for the call that follows.
static void note_callee(const MipsStatement *statement, Text arguments) {
  const Operand *source = mips_operand(statement, 1);
  if (mips_register(statement, 0) != T9 || !source->symbol || !text_contains(arguments, "%call16")) return;
  statement->description->symbol = source->symbol;
  statement->description->operation.form = FORM_CALLEE;
}

void mips_describe(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                   Description *description) {
  char room[32];
  Text name = text_fold(mnemonic, room, sizeof room);
  MipsStatement statement = {target, mode, .description = description};
  parse_operands(parser, arguments, mode, &statement.operands);
  const MipsMnemonic *known = name_table_find(&mnemonic_table, name);
  if (!known) known = mips_find_transfer(name);
  if (!known) {
    read_unlisted(&statement, name);
    return;
  }
  statement.detail = known->detail;
  known->read(&statement);
  note_callee(&statement, arguments);
}
