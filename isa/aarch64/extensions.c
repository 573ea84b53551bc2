// Spells the AArch64 instructions that are newer than Capstone 4. Where only the registers that they write
// matter, one stand-in serves a whole group.
#include "isa/aarch64/statement.h"
#include "isa/word_decoder.h"

#include <stdio.h>

// In a spelling, `%` and a letter stand for a field of the word: see field_number and spell_field.
typedef struct {
  uint32_t mask, value;
  const char *spelling;
} Encoding;

// The first that matches counts.
static const Encoding encodings[] = {
    {0xffff0000, 0x00000000, "udf #%u"},

    // Branches with pointer authentication, and with a hint
    {0xfffffbff, 0xd65f0bff, "retaa"},
    {0xfffffbff, 0xd69f0bff, "eretaa"},
    {0xfefff800, 0xd61f0800, "braaz %n"},
    {0xfefff800, 0xd63f0800, "blraaz %n"},
    {0xff00001f, 0x54000010, "bc.eq #0"},
    {0xff00001f, 0x54000011, "bc.ne #0"},
    {0xff00001e, 0x5400001e, "bc.al #0"},
    {0xff000010, 0x54000010, "bc.hi #0"},
    {0xfff00000, 0xd5200000, "sysl %d"},
    {0xffe00000, 0xd5000000, "sys"},

    // Pointer authentication, tags and flags
    {0xfffffc00, 0xdac10000, "pacia %d, %N"},
    {0xfffffc00, 0xdac10400, "pacib %d, %N"},
    {0xfffff800, 0xdac11000, "autia %d, %N"},
    {0xffff8000, 0xdac10000, "xpaci %d"},
    {0xffe0fc00, 0x9ac01000, "irg %D"},
    {0xdfe0c000, 0x9ac00000, "gmi %d"},
    {0xbfc0c000, 0x91800000, "addg %D"},
    {0xffe07c10, 0xba000400, "rmif"},
    {0xffffbc1f, 0x3a00080d, "setf8"},
    {0x7ff00000, 0x11c00000, "smax %d"},
    {0x7fe0f000, 0x1ac06000, "smax %d"},
    {0x7fffc000, 0x5ac00000, "ctz %d"},

    // Atomics, ordered and authenticated transfers, tags, and copies of memory
    {0x3fa07c00, 0x08a07c00, "cas %s"},
    {0xbfa17c01, 0x08207c00, "casp %s, %p"},
    {0x3f600000, 0x08400000, "ldlar %d"},
    {0x3fe08000, 0x08800000, "stllr"},
    {0x3fe00c00, 0x38000800, "sttr"},
    {0x3f200c00, 0x38000800, "ldtr %d"}, // Capstone refuses to load the base register
    {0xfffffc00, 0xf83f9000, "st64b"},
    {0xffe0ec00, 0xf820a000, "st64bv %s"},
    {0x3f200c00, 0x38200000, "swp %s, %d"},
    {0xff200c00, 0xf8200400, "ldraa %d"},
    {0xff200c00, 0xf8200c00, "ldraa %d, [%N, #%a]!"},
    {0x3fe00c00, 0x19000000, "stlur"},
    {0x3f200c00, 0x19000000, "ldapur %d"},
    {0xff600c00, 0xd9600000, "ldg %d"},
    {0xff200c00, 0xd9200400, "stg %D, [%N], #%g"},
    {0xff200c00, 0xd9200c00, "stg %D, [%N, #%g]!"},
    {0xff200000, 0xd9200000, "stg"},
    {0xffc00000, 0x68800000, "stgp %d, %t, [%N], #%G"},
    {0xffc00000, 0x69000000, "stgp %d, %t, [%N, #%G]"},
    {0xffc00000, 0x69800000, "stgp %d, %t, [%N, #%G]!"},
    {0xfbe00c00, 0x19c00400, "setp [%d]!, %n!"},
    {0xfb200c00, 0x19000400, "cpyp [%d]!, [%s]!, %n!"},

    // SVE and SME: frames
    {0xffe0f800, 0x04205000, "addvl %D, %S, #%v"},
    {0xffe0f800, 0x04605000, "addpl %D, %S, #%v"},
    {0xfffff800, 0x04bf5000, "rdvl %d, #%v"},
    {0xffa0f800, 0x04205800, "addsvl %D"},
    {0xfffff800, 0x04bf5800, "rdsvl %d"},
    {0xff30ffe0, 0x0420e3e0, "cnt%e %d, all, mul #%m"},
    {0xff30ffe0, 0x0430e3e0, "inc%e %d, all, mul #%m"},
    {0xff30ffe0, 0x0430e7e0, "dec%e %d, all, mul #%m"},
    {0xffc0e000, 0xe5804000, "str z%r, [%N, #%z, mul vl]"},
    {0xffc0e000, 0x85804000, "ldr z%r, [%N, #%z, mul vl]"},

    // SVE: the rest that write a general register
    {0xff20e000, 0x0420e000, "sqincb %d"},
    {0xff2ee000, 0x0520a000, "lasta %d"},
    {0xff38c000, 0x25208000, "cntp %d"},
    {0xff38f800, 0x25288800, "incp %d"},

    // SVE: those that write a predicate or memory, or nothing
    {0xff000000, 0x24000000, "ptest"},
    {0xff200000, 0x25000000, "ptest"},
    {0xff208000, 0x25200000, "ptest"},
    {0xff38f000, 0x25289000, "ptest"},
    {0xff20e000, 0x05204000, "ptest"},
    {0xff204000, 0x65004000, "ptest"},
    {0xff38e000, 0x65102000, "ptest"},
    {0xff20e000, 0x45208000, "ptest"},
    {0xffc0e000, 0x85800000, "ptest"},
    {0xffc08010, 0x85c00000, "prfm"},
    {0xbfa08010, 0x84200000, "prfm"},
    {0xfe60c010, 0x8400c000, "prfm"},
    {0xffe08010, 0xc4608000, "prfm"},
    {0xfe60e010, 0xc400e000, "prfm"},
    {0xfe000000, 0xe4000000, "st1b"},

    // SVE: those that write vectors
    {0xfe60c000, 0xa420c000, "ld2b {z%r, z%i}"},
    {0xfe60c000, 0xa440c000, "ld3b {z%r, z%i, z%j}"},
    {0xfe60c000, 0xa460c000, "ld4b {z%r, z%i, z%j, z%k}"},
    {0x1e000000, 0x04000000, "dup z%r"},

    // SME writes its own array, but for the moves out of it
    {0xff3e0200, 0xc0020000, "mova z%r"},
    {0x9e000000, 0x80000000, "ptest"},

    // Floating point and Advanced SIMD: half precision, dot products, matrices, cryptography
    {0xff20fc07, 0x1e202000, "fcmp"},
    {0xff200c00, 0x1e200400, "fccmp"},
    {0x7f26fc00, 0x1e220000, "scvtf v%r"},
    {0x7f27fc00, 0x1e270000, "scvtf v%r"},
    {0x7f20fc00, 0x1e200000, "fcvtzs %d"},
    {0x7f3e0000, 0x1e180000, "fcvtzs %d"},
    {0xffff8400, 0x6e180400, "ins v%r.d[1], x0"},
    {0x0e000000, 0x0e000000, "sdot v%r"},
};

static int field_number(uint32_t word, char letter) {
  switch (letter | 0x20) {
  case 'd':
  case 'r': return (int)word_field(word, 4, 0);
  case 'i':
  case 'j':
  case 'k': return (int)word_field(word + (uint32_t)(letter - 'h'), 4, 0);
  case 'n': return (int)word_field(word, 9, 5);
  case 't': return (int)word_field(word, 14, 10);
  case 's': return (int)word_field(word, 20, 16);
  case 'p': return (int)word_field(word, 20, 16) + 1;
  case 'u': return (int)word_field(word, 15, 0);
  case 'm': return (int)word_field(word, 19, 16) + 1;
  case 'v': return word_signed_field(word, 10, 5);
  case 'z': return 8 * word_signed_field(word, 21, 16) + (int)word_field(word, 12, 10);
  case 'a': return 8 * (512 * word_signed_field(word, 22, 22) + (int)word_field(word, 20, 12));
  default: return 16 * (letter == 'G' ? word_signed_field(word, 21, 15) : word_signed_field(word, 20, 12));
  }
}

// Of the general registers, those with a capital letter are sp where they are number 31.
static int spell_field(uint32_t word, char letter, char *text, size_t room) {
  if (letter == 'e') return snprintf(text, room, "%c", "bhwd"[word_field(word, 23, 22)]);
  int number = field_number(word, letter);
  if (number == AARCH64_SP && strchr("DNS", letter)) return snprintf(text, room, "sp");
  return snprintf(text, room, "%s%d", strchr("DNSdnstp", letter) ? "x" : "", number);
}

bool aarch64_spell_extension(uint32_t word, char line[MAX_SPELLING]) {
  const char *spelling = "";
  for (size_t i = 0; !*spelling && i < COUNT_OF(encodings); i++)
    if ((word & encodings[i].mask) == encodings[i].value) spelling = encodings[i].spelling;
  size_t length = 0;
  for (const char *next = spelling; *next; next++) {
    if (*next == '%') length += spell_field(word, *++next, line + length, MAX_SPELLING - length);
    else line[length++] = *next;
  }
  line[length] = '\0';
  return length != 0;
}
