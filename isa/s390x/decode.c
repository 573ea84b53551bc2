// Decodes s390x machine code. An instruction of 2, 4 or 6 bytes is held in the top of 48 bits.
#include "isa/s390x/s390x.h"
#include "isa/word_decoder.h"

#include <capstone/capstone.h>
#include <stdio.h>

// Capstone 4 lacks many instructions. Where it fails, the first of these rows that fits spells the
// instruction, or one that has the same effect. `bits` lists openings in hexadecimal, in which a dot is any
// digit. In `operands`, a letter stands for a digit of the instruction, from `a` for the first.
static const struct {
  const char *mnemonic, *operands, *bits;
} stand_ins[] = {
    {"balr", "c,d", "05 0c"},
    {"bal", "c,0(d,e)", "45 4d"},
    {"bc", "c,0(d,e)", "47 e3........47"},
    {"bctr", "c,d", "06"},
    {"bctgr", "g,h", "b946"},
    {"bct", "c,0(d,e)", "46 e3........46"},
    {"bxh", "c,d,0(e)", "86 87 eb........44 eb........45"},
    {"brct", "c,0", "84 85 cc.6 ec........44 ec........45"},
    {"cgrj", "c,d,i,0", "ec........6."},
    {"crj", "c,d,i,0", "ec........76 ec........77"},
    {"cij", "c,0,d,0", "ec........7c ec........7d ec........7e ec........7f"},
    {"cgrb", "c,d,i,0(e)", "ec........e."},
    {"crb", "c,d,i,0(e)", "ec........f6 ec........f7"},
    {"cib", "c,0,d,0(e)", "ec........f."},
    {"svc", "c*16+d", "0a"},
    {"exrl", "c,0", "c6.0"},
    {"stm", "c,d,0(e)", "90 eb........90"},
    {"lm", "c,d,0(e)", "98 eb........96 eb........98"},
    {"aghik", "c,d,-e*4096", "ec........d9 ec........db"},
    {"agrk", "g,h,e", "b9e8 b9ea"},
    {"sgrk", "g,h,e", "b9e9 b9eb"},

    // Of the rest it only matters what they write. `c` writes nothing, `l` one register and `mr` a pair.
    {"l", "c", "e3........2a"},
    {"c", "", "e3........2. e3........3f e3........49 e3........4d e3........8e ec........7."},
    {"c", "", "b960 b961 b972 b973 b9cd b9cf b9dd b9df"},
    {"l", "c", "8b bf e3 ec e7........21 e7........27"},
    {"l", "c", "eb........0b eb........80 eb........81 eb........dd eb........e0"},
    {"l", "g", "b917 b96 b97 b9c b9d b9e b9f b398 b399 b39a b39c b39d b39e b3a8 b3a9 b3aa b3ac b3ad b3ae"},
    {"mr", "c", "1c 1d 5c 5d 8c 8d 8e bb eb........3e"},
    {"mvcl", "c,d", "0e 0f a8 a9"},
    {"c", "", "44 b2 b3 bd be d e5 e6 e7 eb ed"},
};

static unsigned digit_at(uint64_t word, size_t index) { return word >> (44 - 4 * index) & 15; }

static bool fits(uint64_t word, const char *bits) {
  for (Text rest = text_of(bits); rest.length;) {
    Text opening = text_take_word(&rest);
    size_t i = 0;
    while (i < opening.length &&
           (opening.start[i] == '.' || opening.start[i] == "0123456789abcdef"[digit_at(word, i)]))
      i++;
    if (i == opening.length) return true;
  }
  return false;
}

enum { SPELLING_ROOM = 32 };

static bool spell_stand_in(uint64_t word, char *room, Disassembly *text) {
  size_t row = 0;
  while (row < COUNT_OF(stand_ins) && !fits(word, stand_ins[row].bits)) row++;
  if (row == COUNT_OF(stand_ins)) return false;
  size_t length = 0;
  for (const char *next = stand_ins[row].operands; *next; next++)
    if (*next < 'a') room[length++] = *next;
    else
      length += (size_t)snprintf(room + length, SPELLING_ROOM - length, "%u",
                                 digit_at(word, (size_t)(*next - 'a')));
  *text = (Disassembly){text_of(stand_ins[row].mnemonic), {room, length}};
  return true;
}

// The part of an instruction that varies most. Its top bit stays in the key where it may be a sign, so that
// the rest adds to it either way.
typedef struct {
  uint64_t cleared;
  int32_t operand;
  bool is_amount; // the effects take the operand
} Variable;

#define BITS(high, low) REGISTER_RANGE(low, high)

static Variable amount(uint64_t word, unsigned high, unsigned low, uint64_t ignored) {
  return (Variable){BITS(high, low) | ignored, (int32_t)word_field(word, high, low), true};
}

static Variable distance(uint64_t word, unsigned low, uint64_t ignored) {
  return (Variable){BITS(31, low) | ignored, (int32_t)(2 * (uint32_t)word_signed_field(word, 31, low)),
                    false};
}

static Variable long_displacement(uint64_t word) {
  Variable variable = amount(word, 27, 16, BITS(15, 8));
  variable.operand += word_signed_field(word, 15, 8) * 4096;
  return variable;
}

static Variable variable_of_ec(uint64_t word) {
  unsigned second = word & 0xff;
  if (second == 0x44 || second == 0x45 || second == 0x64 || second == 0x65 || second == 0x76 ||
      second == 0x77)
    return distance(word, 16, 0);
  if ((second & 0xfc) == 0x7c) return distance(word, 16, BITS(15, 8));
  if (second >= 0xe0) return (Variable){0};
  return amount(word, 30, 16, second >> 4 == 5 ? BITS(15, 8) : 0);
}

static Variable variable_of(uint64_t word) {
  unsigned opcode = (unsigned)(word >> 40), minor = digit_at(word, 3);
  switch (opcode) {
  case 0x84:
  case 0x85: return distance(word, 16, 0);
  case 0xa5:
  case 0xb2:
  case 0xb3:
  case 0xb9: return (Variable){0};
  case 0xa7: return minor >= 4 && minor <= 7 ? distance(word, 16, 0) : amount(word, 30, 16, 0);
  case 0xc0: return minor == 0 || minor == 4 || minor == 5 ? distance(word, 0, 0) : amount(word, 30, 0, 0);
  case 0xc2: {
    Variable variable = amount(word, 30, 0, 0);
    if (minor == 4) variable.operand = -variable.operand; // slgfi
    return variable;
  }
  case 0xc4:
  case 0xc6: return distance(word, 0, 0);
  case 0xcc: return minor == 6 ? distance(word, 0, 0) : amount(word, 30, 0, 0);
  case 0xe3:
  case 0xeb: return long_displacement(word);
  case 0xec: return variable_of_ec(word);
  case 0xed: return (word & 0xfc) == 0x64 ? long_displacement(word) : amount(word, 27, 16, 0);
  case 0xe6:
  case 0xe7: return (Variable){.cleared = BITS(27, 16)};
  default: return opcode < 0x40 ? (Variable){0} : amount(word, 27, 16, BITS(15, 0));
  }
}

static const Operation *translate(Decoder *decoder, uint64_t word, size_t size, bool takes_amount) {
  // Opcode 0 will never be an instruction, so it serves as a trap.
  static const Operation illegal = {
      .flow = FLOW_TRAP, .via = NO_REGISTER, .flags = OPERATION_PADDING | OPERATION_IMPLAUSIBLE};
  if (word >> 40 == 0) return &illegal;
  uint64_t bytes = __builtin_bswap64(word << 16);
  char room[SPELLING_ROOM];
  Description description;
  description_start(&description);
  Disassembly text;
  if (word_disassemble(decoder, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, (const uint8_t *)&bytes, size, &text) ||
      spell_stand_in(word, room, &text))
    s390x_describe(decoder->target, decoder->parser, text.mnemonic, text.arguments, 0, &description);
  else
    description.operation =
        (Operation){.via = NO_REGISTER, .flags = OPERATION_IMPLAUSIBLE, .clobbers = REGISTER_RANGE(R0, R5)};
  for (size_t i = 0; i < description.operation.effect_count; i++)
    description.effects[i].operand_scale = takes_amount;
  return description_keep(&description, &decoder->arena);
}

bool s390x_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                  Instruction *instruction) {
  (void)mode;
  static const uint8_t sizes[] = {2, 4, 4, 6};
  size_t size = sizes[bytes[0] >> 6];
  if (available < size) return false;
  uint64_t word = word_read(bytes, size, true) << (48 - 8 * size);
  Variable variable = variable_of(word);
  // `j .+2` is a trap, so that distance stays.
  uint64_t key = variable.operand == 2 && !variable.is_amount ? word : word & ~variable.cleared;
  CachedWord *cached = word_cache_entry(decoder, key);
  if (!cached->operation) cached->operation = translate(decoder, key, size, variable.is_amount);
  instruction->operation = cached->operation;
  instruction->operand = variable.operand;
  instruction->size = (uint8_t)size;
  return true;
}
