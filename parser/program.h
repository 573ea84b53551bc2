// A parsed file: its code sections as lists of items, and the functions that those items form.
#ifndef PARSER_PROGRAM_H
#define PARSER_PROGRAM_H

#include "isa/isa.h"
#include "lexer/number.h"
#include "lexer/source.h"
#include "parser/symbol.h"

typedef enum {
  ITEM_LABEL,
  ITEM_INSTRUCTION,
  ITEM_WORDS,  // numbers of one width, one string, or one symbolic word
  ITEM_FILL,   // alignment, `.org`, `.skip`
  ITEM_OPAQUE, // bytes that we cannot see: `.incbin`, floats, a literal pool
  ITEM_UNWIND, // one of the input's own unwind directives
} ItemKind;

typedef enum { UNWIND_DWARF, UNWIND_EHABI, UNWIND_SEH } UnwindFamily;

typedef enum {
  UNWIND_OPEN,
  UNWIND_CLOSE,
  UNWIND_RULE,
  UNWIND_HANDLER,        // personality, LSDA, handler, key: must survive a replacement
  UNWIND_HANDLER_DATA,   // `.handlerdata`, `.seh_handlerdata`: the data that follows is part of it
  UNWIND_ARGUMENTS_SIZE, // DW_CFA_GNU_args_size: stays where it is
  UNWIND_SIGNAL_FRAME,
} UnwindRole;

enum { UNKNOWN_SIZE = -1 };

enum {
  WORDS_OPEN_STATEMENT = 1 << 0,  // the item's text starts with the directive
  WORDS_CLOSE_STATEMENT = 1 << 1, // no value follows it in its last statement
  WORDS_SYMBOLIC = 1 << 2,        // known only at link time; its bytes read as zero
  WORDS_RELATIVE = 1 << 3,        // `symbol - . + addend`
  WORDS_RUN = 1 << 4,             // plain numbers, in any number of statements
  WORDS_CODE = 1 << 5,            // `.inst`, `.insn`: certainly instructions
  ITEM_THEN_EMPTY_FILL = 1 << 6,  // of any item: a fill of no bytes, which is no item, follows it
};

// A statement, or part of one, that matters in a code section.
typedef struct {
  uint8_t kind;
  uint8_t flags; // WORDS_*
  Mode mode;
  int32_t size;        // in bytes, or UNKNOWN_SIZE
  uint32_t start, end; // its text: see source_text()
  // Grows through the section. After an item of unknown size the upper half moves on and the lower restarts,
  // so two addresses are a known distance apart just when their upper halves agree.
  uint64_t address;
  Symbol *symbol; // the label; an instruction's target; what a symbolic word names
  union {
    struct {
      const Operation *operation;
      int32_t operand;
    } instruction;
    struct {
      uint32_t bytes; // where they start in Section.bytes
      union {
        uint32_t stride;    // of a run: the distance between values in the text, or 0 if it varies
        uint32_t directive; // of one value: where its statement starts
      };
      int32_t addend;
      uint8_t width; // of each value; 0 for a string or a repetition
    } words;
    struct {
      uint8_t family, role;
      int32_t arguments_size;
    } unwind;
  };
} Item;

// An ITEM_UNWIND's operands, with the values that their symbols had at that point. Only rules have any.
typedef struct {
  uint32_t item, count;
  const Operand *operands;
} UnwindOperands;

// One subsection of a section.
struct Section {
  Text name;
  enum {
    SECTION_CODE,
    SECTION_DATA,
    SECTION_DEBUG,
    SECTION_EH_FRAME,
    SECTION_EXCEPTIONS,
    SECTION_ABSOLUTE
  } kind;
  int64_t subsection;
  Text comdat;        // COFF: what follows the flags in its `.section`, as in `discard,symbol`
  bool link_once;     // COFF: it has a `.linkonce`
  VECTOR(Item) items; // only for code
  ByteVector bytes;   // of its ITEM_WORDS, end to end
  uint64_t address;   // of the next item
  uint64_t alignment; // what the lower half of `address` is known to be measured from
  size_t first_function, function_count;
  VECTOR(uint32_t) resumptions; // the items before which the text has code of another section
  bool has_unwind_items;
  bool is_enclosed;                       // some of its code stands inside another section's `.fnstart`
  VECTOR(UnwindOperands) unwind_operands; // of each ITEM_UNWIND, if Program.checks_tables
};

typedef struct Function Function;

// The items from one entry label up to the next function, or to its own `.size`.
struct Function {
  Symbol *symbol; // NULL for code under no label
  Section *section;
  uint32_t first_item, end_item;
  uint64_t end_address;              // by a numeric `.size`; else UINT64_MAX
  Function *parent;                  // of a `.cold` part
  Function *next_part;               // the chain of a function's `.cold` parts
  uint32_t part_number;              // in that chain, from 1
  uint32_t region_start, region_end; // the items of the input's own unwind directives for it, if any
  bool has_own_tables;               // by directives or a hand-written section; a blanket rule does not count
  bool under_blanket;                // `region_start` and `region_end` then span the blanket
  uint8_t own_families;              // a bit for each UnwindFamily of those tables
  bool has_written_table;            // in a hand-written section, which cannot be replaced
  bool has_mnemonics;
  bool certain; // it is known to be code; else its words may prove to be data
};

typedef struct {
  const Target *target;
  Source *source;
  Symbols symbols;
  VECTOR(Section *) sections;
  VECTOR(Function) functions; // by section, in layout order
  Arena arena, scouted;       // the second holds the operations that another thread described
  Text identification;        // the last `.ident`
  bool checks_tables;         // set before parsing: keep what --check needs
  uint32_t renaming_offset;   // of the last `.file "name"` in the file's own text, or 0
  bool names_its_source;      // has a `.file`
  bool has_written_tables;    // some symbol is SYMBOL_IN_EH_FRAME
  bool uses_subsections;      // in code
  bool uses_previous;         // has a `.previous`
  bool chooses_cfi_sections;  // has a `.cfi_sections`
} Program;

static inline Text item_text(const Program *program, const Item *item) {
  return source_text(program->source, item->start, item->end);
}

static inline Text function_name(const Function *function) {
  return function->symbol ? function->symbol->name : text_of("(no label)");
}

// Made by LLVM's outliner of any repeated instructions, so it keeps no convention.
static inline bool function_is_fragment(const Function *function) {
  return function && (text_starts_with(function_name(function), "OUTLINED_FUNCTION_") ||
                      text_starts_with(function_name(function), "_OUTLINED_FUNCTION_"));
}

// Whether the item makes bytes that could be instructions.
static inline bool item_is_content(const Item *item) {
  return item->kind == ITEM_INSTRUCTION || item->kind == ITEM_WORDS || item->kind == ITEM_OPAQUE;
}

static inline bool addresses_are_comparable(uint64_t left, uint64_t right) {
  return left >> 32 == right >> 32;
}

// The function that holds an item, or an address; NULL where none does.
const Function *function_at_item(const Program *program, const Section *section, uint32_t item);
const Function *function_at_address(const Program *program, const Section *section, uint64_t address);

// Whether the function's own tables have such a directive.
bool function_declares(const Function *function, UnwindRole role);

void program_free(Program *program);

#endif
