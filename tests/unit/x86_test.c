// Random x86 bytes through the cache and the mnemonic table, held against what Zydis says of each.
#include "isa/x86/x86.h"

#include <Zydis/Zydis.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void make_bytes(uint64_t *seed, uint8_t *bytes, size_t count) {
  static const uint8_t openings[][3] = {
      {0}, {1, 0x48}, {1, 0x0f}, {2, 0x66, 0x0f}, {2, 0xf3, 0x0f}, {1, 0xc4}, {2, 0x4c, 0x0f}};
  for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)((*seed = *seed * 6364136223846793005U + 1) >> 56);
  const uint8_t *opening = openings[bytes[count - 1] % COUNT_OF(openings)];
  memcpy(bytes, opening + 1, opening[0]);
}

// What only a kernel runs, and what ends or leaves the flow, need no register effects.
static bool is_of_interest(const ZydisDecodedInstruction *decoded, const Operation *operation) {
  return !(decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) && operation->flow <= FLOW_BRANCH &&
         operation->flow != FLOW_CALL && !(operation->flags & (OPERATION_PADDING | OPERATION_IMPLAUSIBLE)) &&
         decoded->meta.category != ZYDIS_CATEGORY_SYSTEM && decoded->meta.category != ZYDIS_CATEGORY_SYSRET &&
         decoded->meta.category != ZYDIS_CATEGORY_SYSCALL &&
         decoded->meta.category != ZYDIS_CATEGORY_PADLOCK && decoded->meta.category != ZYDIS_CATEGORY_VTX;
}

static size_t count_missed_writes(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                                  const Operation *operation) {
  size_t missed = 0;
  for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded->operand_count;
       operand++) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
      continue;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15 ||
        operation_writes(operation, (uint8_t)(whole - ZYDIS_REGISTER_RAX)))
      continue;
    printf("%s writes %s\n", ZydisMnemonicGetString(decoded->mnemonic), ZydisRegisterGetString(whole));
    missed++;
  }
  return missed;
}

static void lengths_targets_and_written_registers(void **state) {
  (void)state;
  Target target;
  assert_true(target_from_triple("x86_64-linux-gnu", &target));
  Decoder decoder = {.target = &target};
  ZydisDecoder zydis;
  ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  uint64_t seed = 1;
  size_t judged = 0;
  size_t missed = 0;
  for (int i = 0; i < 200000; i++) {
    uint8_t bytes[40];
    make_bytes(&seed, bytes, sizeof bytes);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&zydis, bytes, 16, &decoded, operands))) continue;
    Instruction instruction;
    Mode mode = target.mode;
    assert_true(isa_x86_64.decode(&decoder, bytes, 16, &mode, &instruction));
    assert_int_equal(instruction.size, decoded.length);
    if (decoded.raw.imm[0].is_relative)
      assert_int_equal(instruction.operand, (int32_t)(decoded.raw.imm[0].value.s + decoded.length));
    if (!is_of_interest(&decoded, instruction.operation)) continue;
    judged++;
    missed += count_missed_writes(&decoded, operands, instruction.operation);
  }
  isa_x86_64.free_cache(decoder.cache);
  arena_free(&decoder.arena);
  assert_true(judged > 50000);
  assert_int_equal(missed, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(lengths_targets_and_written_registers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
