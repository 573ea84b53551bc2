// Which registers the rest of s390x's instructions write. The names are regular enough to go by patterns.
#include "isa/s390x/s390x.h"

typedef enum {
  NOTHING,
  GENERAL,      // the first operand
  GENERAL_PAIR, // and the odd register after it
  TWO_GENERALS, // the first two operands
  TWO_PAIRS,
  FLOAT,
  FLOAT_PAIR, // an extended float, in two registers that are two apart
  VECTOR_RANGE,
} Writes;

#define PATTERNS(...)                                                                                        \
  (const char *const[]) { __VA_ARGS__, NULL }

// The first pattern that matches decides. With none, it is GENERAL.
// clang-format off
static const struct {
  Writes writes;
  const char *const *patterns;
} rules[] = {
    {GENERAL_PAIR, PATTERNS("d", "dr", "dl", "dlr", "dlg", "dlgr", "dsg*", "m", "mr", "mfy", "mg", "mgrk",
        "ml", "mlr", "mlg", "mlgr", "flogr", "sld[al]", "srd[al]", "lpq", "lpd", "lpdg", "cds", "cds[gy]",
        "c[su]xtr")},
    {TWO_PAIRS, PATTERNS("mvcl*", "clcl*", "cmpsc", "cu[124]*", "cuse", "cutfu", "cuutf", "cksm", "km*",
        "k[il]md", "kdsa", "prno", "ppno", "dfltcc", "sortl")},
    {TWO_GENERALS, PATTERNS("mvst", "clst", "srst", "srstu", "epsw", "tre", "tro[ot]", "trt[ote]")},
    {GENERAL, PATTERNS("cs", "csy", "csg", "cvb*", "c[fg][dex]r", "c[fg][dex][bt]r*", "cl[fg][dex][bt]r",
        "c[su]dtr", "vlgv*", "vcvb*", "tb")},
    {FLOAT_PAIR, PATTERNS("cx[fglsu]*", "cx[pz]t", "ax*", "dx*", "mx*", "sx*", "fix*", "l[cnpt]x*",
        "lx[der]*", "lzxr", "sqx*", "iextr", "qaxtr", "rrxtr", "s[lr]xt", "my", "myr", "may", "mayr")},
    {FLOAT, PATTERNS("c[de][fgl]*", "cd[su]tr", "cd[pz]t", "cpsdr", "th[de]*", "tbdr", "tbedr")},
    {VECTOR_RANGE, PATTERNS("vlm")},
    {NOTHING, PATTERNS("vst", "vst[eblm]*", "vstrl*", "vsce*", "vtm", "vtp", "vec", "vec[bhfgl]*", "vcp",
        "wf[ck]", "wf[ck][dsx]b")},
    {NOTHING, PATTERNS("c*", "t*", "k*", "st*", "ntstg", "srnm*", "ex", "pfd*", "bpp", "bprp", "ppa", "sfpc",
        "sfasr", "spm", "sar", "lam*", "lctl*", "niai", "lgsc", "diag")},
    {NOTHING, PATTERNS("mv*", "ni", "niy", "nc", "oi", "oiy", "oc", "xi", "xiy", "asi", "alsi",
        "mc", "pk*", "ssm", "ectg", "lasp", "lpsw*")},
    {FLOAT, PATTERNS("v*", "w*", "a[de]*", "d[de]*", "m[de]*", "sd*", "se", "se[br]*", "a[uw]*", "s[uw]",
        "s[uw]r", "fi*", "h[de]r", "l[cnpt][de]*", "l[de]*", "lz[de]r", "m[as][de]*", "may*", "my*", "sq*",
        "di[de]br", "iedtr", "qadtr", "rrdtr", "s[lr]dt")},
};
// clang-format on

// A pattern has sets in brackets and perhaps a last `*`. fnmatch() is too slow for this.
static bool matches(const char *name, const char *pattern) {
  for (; *pattern != '*'; pattern++, name++) {
    if (*pattern == '[') {
      const char *end = strchr(pattern, ']');
      if (!*name || !memchr(pattern + 1, *name, (size_t)(end - pattern - 1))) return false;
      pattern = end;
    } else if (*pattern != *name || !*name) {
      return *pattern == *name;
    }
  }
  return true;
}

static Writes classify(const char *name) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    for (const char *const *pattern = rules[i].patterns; *pattern; pattern++)
      if (**pattern == *name && matches(name, *pattern)) return rules[i].writes;
  return GENERAL;
}

// To try every pattern takes longer than all the rest of reading an instruction.
static Writes classify_recalling(Text name) {
  enum { BITS = 9 };
  static _Thread_local struct {
    uint64_t name;
    Writes writes;
  } recent[1 << BITS];
  uint64_t key = 0;
  if (!name.length || name.length > sizeof key) return classify(name.start);
  memcpy(&key, name.start, name.length);
  size_t place = key * 0x9e3779b97f4a7c15U >> (64 - BITS);
  if (recent[place].name != key) recent[place].name = key, recent[place].writes = classify(name.start);
  return recent[place].writes;
}

static RegisterSet written_at(const S390xStatement *statement, size_t index, uint8_t bank, unsigned partner) {
  uint8_t reg = s390x_register(statement, index, bank);
  return reg == NO_REGISTER ? 0 : REGISTER_BIT(reg) | REGISTER_BIT(reg | partner);
}

static RegisterSet written_by(Writes writes, const S390xStatement *statement) {
  uint8_t low = s390x_register(statement, 0, F0), high = s390x_register(statement, 1, F0);
  switch (writes) {
  case NOTHING: break;
  case GENERAL: return written_at(statement, 0, R0, 0);
  case GENERAL_PAIR: return written_at(statement, 0, R0, 1);
  case TWO_GENERALS: return written_at(statement, 0, R0, 0) | written_at(statement, 1, R0, 0);
  case TWO_PAIRS: return written_at(statement, 0, R0, 1) | written_at(statement, 1, R0, 1);
  case FLOAT: return written_at(statement, 0, F0, 0);
  case FLOAT_PAIR: return written_at(statement, 0, F0, 2);
  case VECTOR_RANGE:
    return low == NO_REGISTER ? 0 : REGISTER_RANGE(low, high == NO_REGISTER ? F0 + 15 : high);
  }
  return 0;
}

void s390x_read_other(Text name, const S390xStatement *statement) {
  if (text_is(name, ".insn")) { // `.insn format, bits, operands`
    statement->description->operation.clobbers |= written_at(statement, 2, R0, 0) & S390X_SCRATCH;
    return;
  }
  statement->description->operation.clobbers |= written_by(classify_recalling(name), statement);
  const Operand *first = s390x_operand(statement, 0);
  if (!first->base.size && (first->symbol || (first->flags & OPERAND_MALFORMED)))
    statement->description->origin = ODD;
}
