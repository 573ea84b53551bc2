// Decodes bytes with Zydis, behind a cache. The bytes before an instruction's displacement and immediate
// settle its length and its operation, so they are the path through a trie, and few paths serve a whole
// image.
#include "isa/word_decoder.h"
#include "isa/x86/semantics.h"

#include <Zydis/Zydis.h>

enum { LEAF = 0x8000, MAX_ENTRIES = LEAF - ZYDIS_MAX_INSTRUCTION_LENGTH };

typedef struct {
  const Operation *operation;
  uint8_t size;
  uint8_t field_offset, field_shift; // where Instruction.operand lies, and the bits that it lacks of 64
  uint8_t bias;                      // what makes a branch's field count from the instruction's start
} Shape;

typedef struct {
  uint16_t next[256]; // 0, a node, or LEAF + a shape
} Node;

typedef struct {
  ZydisDecoder zydis;
  VECTOR(Node) nodes;
  VECTOR(Shape) shapes;
} Cache;

typedef struct {
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

static uint8_t register_number(ZydisRegister reg) {
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
  if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
    return (uint8_t)(whole - ZYDIS_REGISTER_RAX);
  if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15)
    return (uint8_t)(X86_XMM0 + whole - ZYDIS_REGISTER_ZMM0);
  if (reg >= ZYDIS_REGISTER_MM0 && reg <= ZYDIS_REGISTER_MM7)
    return (uint8_t)(X86_MM0 + reg - ZYDIS_REGISTER_MM0);
  return NO_REGISTER;
}

static X86Operand convert(const ZydisDecodedOperand *operand, ZydisMachineMode machine) {
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
    ZydisRegister reg = operand->reg.value;
    return (X86Operand){X86_REGISTER, register_number(reg),
                        (uint8_t)(ZydisRegisterGetWidth(machine, reg) / 8),
                        .is_high_byte = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH};
  }
  if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
    return (X86Operand){X86_IMMEDIATE, NO_REGISTER, 0, operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE,
                        .value = operand->imm.value.s};
  bool is_flat = operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS;
  return (X86Operand){X86_MEMORY,
                      register_number(operand->mem.base),
                      (uint8_t)(operand->size < 8 * 255 ? operand->size / 8 : 255),
                      is_flat && operand->mem.index == ZYDIS_REGISTER_NONE,
                      .is_rip_relative = operand->mem.base == ZYDIS_REGISTER_RIP,
                      .value = operand->mem.disp.value};
}

static X86Instruction convert_instruction(const Decoded *decoded, uint8_t word_size) {
  const ZydisDecodedInstruction *instruction = &decoded->instruction;
  Text name = text_of(ZydisMnemonicGetString(instruction->mnemonic));
  X86Instruction result = {.mnemonic = x86_find_mnemonic(name),
                           .word_size = word_size,
                           .size = instruction->operand_width == 16 ? 2 : 0,
                           .has_rex_w = instruction->raw.rex.W};
  if (!result.mnemonic && !instruction->operand_count_visible) // `stosb`
    result.mnemonic = x86_find_mnemonic((Text){name.start, name.length - 1});
  for (size_t i = 0; i < instruction->operand_count_visible && result.count < X86_MAX_OPERANDS; i++)
    if (decoded->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
      result.operands[result.count++] = convert(&decoded->operands[i], instruction->machine_mode);
  return result;
}

// Whether the operation depends on a value that one field cannot carry; all of its bytes are then the path.
static bool needs_exact_values(const Decoded *decoded, const X86Instruction *instruction) {
  X86Kind kind = instruction->mnemonic ? instruction->mnemonic->kind : X86_WRITES_FIRST;
  const X86Operand *first = &instruction->operands[0];
  bool has_immediate = decoded->instruction.raw.imm[0].size;
  bool is_compressed = decoded->instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
                       decoded->instruction.raw.disp.size == 8;
  bool may_be_idle =
      (kind == X86_ADD || kind == X86_SUBTRACT || kind == X86_XOR || kind == X86_IDLE_WITH_ZERO) &&
      first->kind == X86_MEMORY && first->reg == X86_RSP;
  // GNU as pads i386 code with `lea 0(%esi), %esi`.
  bool may_be_padding = kind == X86_LOAD_ADDRESS && instruction->word_size == 4 && first->reg >= X86_RSI &&
                        first->reg == instruction->operands[1].reg;
  return is_compressed || may_be_padding ||
         (has_immediate && (may_be_idle || kind == X86_ENTER || kind == X86_RETURN || kind == X86_INTERRUPT));
}

// Lets Instruction.operand stand for the displacement, or else the immediate.
static void generalise(const Decoded *decoded, X86Instruction *instruction, Shape *shape) {
  const ZydisDecodedInstructionRaw *raw = &decoded->instruction.raw;
  uint8_t bits = raw->disp.size ? raw->disp.size : raw->imm[0].size;
  if (!bits) return;
  shape->field_offset = raw->disp.size ? raw->disp.offset : raw->imm[0].offset;
  shape->field_shift = (uint8_t)(64 - bits);
  shape->bias = raw->imm[0].is_relative ? shape->size : 0;
  for (size_t i = 0; i < instruction->count; i++) {
    X86Operand *operand = &instruction->operands[i];
    operand->varies = bits <= 32 && operand->kind == (raw->disp.size ? X86_MEMORY : X86_IMMEDIATE);
    if (operand->kind == X86_IMMEDIATE && !operand->varies) operand->is_known = false;
  }
}

// Zeros, port I/O and far transfers are what data looks like.
static bool is_implausible(const ZydisDecodedInstruction *instruction) {
  bool is_zeros = instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && !instruction->opcode &&
                  !instruction->raw.modrm.mod && !instruction->raw.modrm.reg && !instruction->raw.modrm.rm;
  return is_zeros || instruction->meta.category == ZYDIS_CATEGORY_IO ||
         instruction->meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
         instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

static const Operation *describe(Decoder *decoder, const Decoded *decoded,
                                 const X86Instruction *instruction) {
  Description description;
  description_start(&description);
  x86_describe(instruction, &description);
  if (decoded->instruction.raw.imm[0].is_relative) description.operation.flags |= OPERATION_RELATIVE;
  if (is_implausible(&decoded->instruction)) description.operation.flags |= OPERATION_IMPLAUSIBLE;
  return description_keep(&description, &decoder->arena);
}

static void remember(Cache *cache, const uint8_t *bytes, size_t key_length, Shape shape) {
  if (cache->nodes.count >= MAX_ENTRIES || cache->shapes.count >= MAX_ENTRIES) return;
  size_t node = 0;
  for (size_t i = 0; i + 1 < key_length; i++) {
    if (!cache->nodes.items[node].next[bytes[i]]) {
      cache->nodes.items[node].next[bytes[i]] = (uint16_t)cache->nodes.count;
      VECTOR_PUSH(cache->nodes, (Node){0});
    }
    node = cache->nodes.items[node].next[bytes[i]];
    if (node & LEAF) return;
  }
  uint16_t *entry = &cache->nodes.items[node].next[bytes[key_length - 1]];
  if (*entry) return;
  *entry = (uint16_t)(LEAF | cache->shapes.count);
  VECTOR_PUSH(cache->shapes, shape);
}

// `.byte 0x66` before a mnemonic.
static bool are_prefixes(const uint8_t *bytes, size_t count, uint8_t word_size) {
  for (size_t i = 0; i < count; i++)
    if (!(word_size == 8 && bytes[i] >> 4 == 4) &&
        !memchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", bytes[i], 11))
      return false;
  return true;
}

// APX's REX2 prefix is a REX prefix, with a bit for the 0F escape and three for the registers from r16 up.
static Shape decode_rex2(Decoder *decoder, const uint8_t *bytes, size_t available) {
  enum { ESCAPE = 0x80, HIGH_REG = 0x40, HIGH_BASE = 0x10 };
  const Cache *cache = decoder->cache;
  uint8_t plain[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0x40 | (bytes[1] & 15), 0x0f};
  size_t lead = bytes[1] & ESCAPE ? 2 : 1;
  memcpy(plain + lead, bytes + 2, sizeof plain - 2);
  Decoded decoded;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&cache->zydis, plain, sizeof plain, &decoded.instruction,
                                           decoded.operands)) ||
      decoded.instruction.length + 2 - lead > available || decoded.instruction.raw.imm[0].is_relative)
    return (Shape){0};
  X86Instruction instruction = convert_instruction(&decoded, 8);
  for (size_t i = 0; i < instruction.count && i < X86_MAX_OPERANDS; i++) {
    ZydisOperandEncoding encoding = decoded.operands[i].encoding;
    bool is_base = encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM || encoding == ZYDIS_OPERAND_ENCODING_OPCODE;
    if (bytes[1] & (is_base ? HIGH_BASE : encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG ? HIGH_REG : 0))
      instruction.operands[i].reg = NO_REGISTER;
  }
  return (Shape){.operation = describe(decoder, &decoded, &instruction),
                 .size = (uint8_t)(decoded.instruction.length + 2 - lead)};
}

static Shape decode_unknown(Decoder *decoder, const uint8_t *bytes, size_t available) {
  enum { REX2 = 0xd5 };
  static const Operation prefix = {.via = NO_REGISTER, .flags = OPERATION_PREFIX};
  uint8_t word_size = decoder->target->isa->word_size;
  if (available < ZYDIS_MAX_INSTRUCTION_LENGTH && are_prefixes(bytes, available, word_size))
    return (Shape){.operation = &prefix, .size = (uint8_t)available};
  if (word_size != 8) return (Shape){0};
  if (bytes[0] == REX2) return decode_rex2(decoder, bytes, available);
  Description description;
  description_start(&description);
  size_t size = x86_describe_newer(bytes, &description);
  return size && size <= available
             ? (Shape){.operation = description_keep(&description, &decoder->arena), .size = (uint8_t)size}
             : (Shape){0};
}

static Shape decode_with_zydis(Decoder *decoder, const uint8_t *bytes, size_t available) {
  Cache *cache = decoder->cache;
  uint8_t word_size = decoder->target->isa->word_size;
  Decoded decoded;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeFull(&cache->zydis, bytes, available, &decoded.instruction, decoded.operands)))
    return decode_unknown(decoder, bytes, available);
  X86Instruction instruction = convert_instruction(&decoded, word_size);
  Shape shape = {.size = decoded.instruction.length};
  bool is_exact = needs_exact_values(&decoded, &instruction);
  if (!is_exact) generalise(&decoded, &instruction, &shape);
  shape.operation = describe(decoder, &decoded, &instruction);
  remember(cache, bytes, shape.field_offset ? shape.field_offset : shape.size, shape);
  return shape;
}

static Cache *create_cache(uint8_t word_size) {
  Cache *cache = memory_zeroed(sizeof *cache);
  ZydisDecoderInit(&cache->zydis, word_size == 8 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   word_size == 8 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  VECTOR_PUSH(cache->nodes, (Node){0});
  return cache;
}

bool x86_decode(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                Instruction *instruction) {
  if (*mode & X86_MODE_OTHER_WIDTH) return false;
  if (!decoder->cache) decoder->cache = create_cache(decoder->target->isa->word_size);
  const Cache *cache = decoder->cache;
  unsigned entry = cache->nodes.items[0].next[bytes[0]];
  for (size_t i = 1; entry && !(entry & LEAF); i++) entry = cache->nodes.items[entry].next[bytes[i]];
  Shape shape = entry ? cache->shapes.items[entry - LEAF] : (Shape){0};
  if (!entry || shape.size > available) shape = decode_with_zydis(decoder, bytes, available);
  uint64_t field = word_read(bytes + shape.field_offset, 8, false);
  instruction->operation = shape.operation;
  instruction->operand = (int32_t)(uint32_t)(((int64_t)(field << shape.field_shift) >> shape.field_shift) +
                                             (uint64_t)shape.bias);
  instruction->size = shape.size;
  return shape.operation;
}

void x86_free_cache(void *opaque) {
  Cache *cache = opaque;
  VECTOR_FREE(cache->nodes);
  VECTOR_FREE(cache->shapes);
  free(cache);
}
