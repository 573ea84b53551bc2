// Describes a function as fragments, one for each state of its frame, written as `.pdata` and `.xdata`.
//
// A fragment's codes open with `end_c`, which says that they stand for no instructions of its own. The
// assembler has no directive for that.
#include "emit/seh/arm64.h"

enum {
  SAVE_REG = 0xd000,
  SAVE_FREG = 0xdc00,
  ALLOC_M = 0xc000,
  ALLOC_L = 0xe0,
  SET_FP = 0xe1,
  ADD_FP = 0xe200,
  END = 0xe4,
  END_C = 0xe5,
  PAC_SIGN_LR = 0xfc,
};

enum { MAX_FRAGMENT = 1 << 17, SMALL_ALLOCATIONS = 1 << 5, MEDIUM_ALLOCATIONS = 1 << 11 };

typedef struct {
  size_t first, end;
} Fragment;

typedef struct {
  uint8_t items[4 * ARM64_MAX_RESTATED];
  size_t count;
} Bytes;

static void add_bytes(Bytes *bytes, int size, int32_t value) {
  while (size--) bytes->items[bytes->count++] = (uint8_t)(value >> 8 * size);
}

static void add_allocation(Bytes *bytes, int32_t units) {
  if (units >= MEDIUM_ALLOCATIONS) add_bytes(bytes, 1, ALLOC_L);
  if (units >= MEDIUM_ALLOCATIONS) add_bytes(bytes, 3, units);
  else if (units >= SMALL_ALLOCATIONS) add_bytes(bytes, 2, ALLOC_M | units);
  else add_bytes(bytes, 1, units);
}

static void add_code(Bytes *bytes, Arm64Code code) {
  int32_t words = code.offset / 8;
  if (code.kind == ARM64_ALLOCATE) add_allocation(bytes, code.growth / 16);
  else if (code.kind == ARM64_SIGN) add_bytes(bytes, 1, PAC_SIGN_LR);
  else if (code.kind == ARM64_SET_FRAME) add_bytes(bytes, words ? 2 : 1, words ? ADD_FP | words : SET_FP);
  else if (code.reg < AARCH64_V0) add_bytes(bytes, 2, SAVE_REG | (code.reg - 19) << 6 | words);
  else add_bytes(bytes, 2, SAVE_FREG | (code.reg - AARCH64_V0 - 8) << 6 | words);
}

static void write_record(const EntryWriter *writer, Buffer *output, const Fragment *fragment) {
  Arm64Code codes[ARM64_MAX_RESTATED];
  size_t count = arm64_restate(writer->procedure->rows[fragment->first], codes);
  Bytes bytes = {{END_C}, 1};
  for (size_t i = 0; i < count; i++) add_code(&bytes, codes[i]);
  do add_bytes(&bytes, 1, END);
  while (bytes.count % 4);

  // The length in words; then, in the header's long form, no epilogues and the number of words of codes.
  buffer_string(output, "; ");
  buffer_label(output, writer, LABEL_RECORD, fragment->first);
  buffer_string(output, ": .long (");
  buffer_label(output, writer, LABEL_CODE, fragment->end);
  buffer_string(output, "-");
  buffer_label(output, writer, LABEL_CODE, fragment->first);
  buffer_string(output, ")/4; .byte 0,0,");
  buffer_integer(output, (int64_t)bytes.count / 4);
  buffer_string(output, ",0");
  for (size_t i = 0; i < bytes.count; i++) {
    buffer_string(output, ",");
    buffer_integer(output, bytes.items[i]);
  }
}

static size_t end_of_fragment(const Procedure *procedure, size_t first) {
  Arm64Code codes[ARM64_MAX_RESTATED];
  Arm64Frame frame = {0};
  for (size_t i = arm64_restate(procedure->rows[first], codes); i--;) arm64_apply(&frame, codes[i]);
  size_t end = first + 1;
  while (end < procedure->end && end - first < MAX_FRAGMENT &&
         (procedure->rows[end] == procedure->rows[end - 1] || arm64_is_exact(&frame, procedure->rows[end])))
    end++;
  return end;
}

void arm64_write_data(EntryWriter *writer) {
  const Procedure *procedure = writer->procedure;
  VECTOR(Fragment) fragments = {0};
  for (size_t i = procedure->first; i < procedure->end;) {
    if (!arm64_is_expressible(procedure->rows[i])) {
      i++;
      continue;
    }
    VECTOR_PUSH(fragments, (Fragment){i, end_of_fragment(procedure, i)});
    i = VECTOR_LAST(fragments).end;
  }
  if (!fragments.count) {
    entries_start_directives(writer);
    return;
  }

  entries_start_data(writer);
  VECTOR_EACH (fragment, fragments) {
    entry_label_code(writer, fragment->first);
    entry_label_code(writer, fragment->end);
  }
  Buffer *output = tables_start_entries(writer);
  VECTOR_EACH (fragment, fragments) {
    buffer_string(output, "; .rva ");
    buffer_label(output, writer, LABEL_CODE, fragment->first);
    buffer_string(output, ",");
    buffer_label(output, writer, LABEL_RECORD, fragment->first);
  }
  tables_start_records(writer, output);
  VECTOR_EACH (fragment, fragments) write_record(writer, output, fragment);
  tables_finish(writer, output);
  VECTOR_FREE(fragments);
}
