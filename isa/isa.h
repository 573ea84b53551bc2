// What cfinject needs to know of an instruction set, its calling conventions and a target built from them.
#ifndef ISA_ISA_H
#define ISA_ISA_H

#include "isa/instruction.h"
#include "lexer/syntax.h"
#include "parser/operand.h"

// A calling convention. The CFA is the caller's stack pointer, in the ABI's sense.
typedef struct {
  const char *name;
  uint8_t stack_pointer;
  uint8_t return_address;     // the link register; a made-up register where calls push
  RegisterSet frame_pointers; // the registers that serve as one
  RegisterSet preserved;      // what the tables must restore, besides the return address
  RegisterSet scratch;        // what a call may destroy
  int16_t entry_offset;       // the CFA minus the stack pointer, at entry
  uint8_t call_alignment;     // of the stack pointer at calls; a sign of the right frame, never a demand
  bool pushes_return_address;
  bool callees_may_pop;
} Convention;

typedef enum { FORMAT_ELF, FORMAT_MACHO, FORMAT_COFF } ObjectFormat;

typedef struct Isa Isa;

struct Target {
  const char *triple;
  const Isa *isa;
  const Convention *convention;
  ObjectFormat format;
  Syntax syntax;
  Mode mode; // at the start of a file
  bool big_endian;
};

// One thread's means to decode bytes.
typedef struct {
  const Target *target;
  OperandParser *parser;
  Arena arena; // holds the operations
  void *cache; // the ISA's own, made at first use
} Decoder;

// A function's instructions, in layout order, with their targets resolved.
typedef struct InstructionList {
  Instruction *items;
  size_t count;
  const Target *target;
  Arena *arena; // for operations that last as long as the list
  // The `literal_size` bytes that an instruction reads; NULL where they are not plain numbers in code.
  const uint8_t *(*literal_of)(const struct InstructionList *list, size_t index);
  // The name of the function that an instruction leads to; empty where that is not in the file.
  Text (*callee_of)(const struct InstructionList *list, size_t index);
  const void *owner; // for those two
  // Isa.refine may set this, for a function that is plainly not called in the target's way.
  const Convention *convention;
} InstructionList;

struct Isa {
  const char *name;
  uint8_t word_size;          // of a general register
  uint8_t register_count;     // at most MAX_REGISTERS
  uint8_t code_alignment;     // of any instruction, in any mode
  RegisterSet wide_registers; // those whose saves take `wide_size` bytes, not a word
  uint8_t wide_size;
  const char *const *register_names; // for people
  const uint16_t *dwarf_numbers;
  uint16_t dwarf_scale_register;             // holds the unit of EFFECT_SCALE
  const Convention *const *conventions;      // ends with NULL
  const char *const *telltales;              // directives that only this ISA has; ends with NULL
  const char *const *instruction_directives; // those that `describe` reads; likewise, or NULL
  bool types_change_references; // a label's `.type` alters the bytes that refer to it, in data too

  // Fills in the rest of a target whose triple, format and ISA are set; false if `architecture` is not ours.
  bool (*configure)(Target *target, Text architecture);

  // `name` is as written, with its `%` or `$`.
  NameMeaning (*classify_name)(Text name, Mode mode);

  // Says what a statement does. The result is cached by mode and text, so it may depend on nothing else.
  void (*describe)(const Target *target, OperandParser *parser, Text mnemonic, Text arguments, Mode mode,
                   Description *description);

  // Optional. Sees each directive first, with its name in lower case; true if it has dealt with it.
  bool (*directive)(Text name, Text arguments, Mode *mode);

  // Optional. Turns a value of `.inst` into the number that has the same bytes as data, and returns its
  // width. `width` is that of a `.n` or `.w` suffix, or 0.
  size_t (*pack_instruction)(uint64_t *value, size_t width, Mode mode, bool big_endian);

  // Sets operation, operand and size; false for bytes that are no instruction or are cut short. It may read
  // 16 bytes past `available`. `mode` starts as the directives left it and carries over to the next call.
  bool (*decode)(Decoder *decoder, const uint8_t *bytes, size_t available, Mode *mode,
                 Instruction *instruction);
  void (*free_cache)(void *cache);

  // Optional. The size of the table at `bytes`, after the jump or call that ends the list; or 0.
  size_t (*inline_table_size)(const InstructionList *list, const uint8_t *bytes, size_t available);

  // Optional. Rewrites what only neighbours or a callee's name reveal: delay slots, `call 1f`, ABI helpers.
  void (*refine)(InstructionList *list);
};

extern const Isa *const all_isas[]; // ends with NULL

// Accepts GNU and LLVM spellings; false for a target that we do not support.
bool target_from_triple(const char *triple, Target *target);

#endif
