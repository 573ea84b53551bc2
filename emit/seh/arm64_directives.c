// Describes a function as one prologue and its epilogues, with one directive for each of their instructions.
//
// The unwinder counts instructions: in the prologue it runs the codes of those already executed, in an
// epilogue those of the ones still to come, and anywhere else the whole prologue's.
#include "emit/seh/arm64.h"

enum {
  MAX_SEQUENCE = 64,     // instructions in a prologue or an epilogue
  MAX_CODE_BYTES = 1000, // of all the distinct sequences of one record
  MAX_EPILOGUES = 65535,
};

// The codes of instructions `first` up to `end`. An epilogue also takes in the one at `end`, which leaves.
typedef struct {
  size_t first, end;
  Arm64Code *codes;
} Sequence;

typedef struct {
  const Procedure *procedure;
  Arena *arena;
  bool has_handler;
  bool trusts_frame_pointer; // x29 may point into the frame for a while without being one
  Arm64Frame body;
  Sequence prologue;
  VECTOR(Sequence) epilogues;
  size_t code_bytes; // at most
} Plan;

// clang's assembler must know the function's length before it lays out alignment or a literal pool.
static bool has_plain_length(const Procedure *procedure) {
  const Item *items = procedure->function->section->items.items;
  size_t last = procedure->instructions[procedure->end - 1].item;
  for (size_t i = procedure->instructions[procedure->first].item; i <= last; i++)
    if (items[i].kind == ITEM_FILL || items[i].kind == ITEM_OPAQUE ||
        (i < last && (items[i].flags & ITEM_THEN_EMPTY_FILL)))
      return false;
  return true;
}

static bool is_one_word(const Procedure *procedure, size_t index) {
  return procedure->instructions[index + 1].address - procedure->instructions[index].address ==
         AARCH64_INSTRUCTION_SIZE;
}

static Sequence keep_sequence(Plan *plan, size_t first, size_t end, const Arm64Code *codes) {
  return (Sequence){first, end, arena_copy(plan->arena, codes, (end - first) * sizeof *codes)};
}

static void count_bytes(Plan *plan, const Sequence *sequence) {
  plan->code_bytes++;
  for (size_t i = 0; i < sequence->end - sequence->first; i++) {
    uint8_t kind = sequence->codes[i].kind;
    plan->code_bytes += kind == ARM64_NOP ? 1 : kind == ARM64_ALLOCATE ? 4 : 2;
  }
}

static bool ends_prologue(const Plan *plan, size_t index) {
  const Procedure *procedure = plan->procedure;
  const Operation *operation = procedure->instructions[index].operation;
  bool may_throw = operation->flow == FLOW_CALL && !(operation->flags & OPERATION_PRESERVING);
  return index + 1 == procedure->end || !is_one_word(procedure, index) || (may_throw && plan->has_handler);
}

// The frame pointer is declared at the first instruction that has no other code.
// The prologue ends with the last code that matters.
static void plan_prologue(Plan *plan) {
  const Procedure *procedure = plan->procedure;
  Arm64Code codes[MAX_SEQUENCE];
  Arm64Frame frame = {0};
  size_t length = 0;
  for (size_t i = 0; i < MAX_SEQUENCE && !ends_prologue(plan, procedure->first + i); i++) {
    const Row *row = procedure->rows[procedure->first + i + 1];
    bool matters = !arm64_is_exact(&frame, row);
    codes[i] = arm64_step(&frame, row);
    if (codes[i].kind == ARM64_NOP && matters) break;
    if (codes[i].kind == ARM64_NOP && !frame.has_frame_pointer && plan->trusts_frame_pointer) {
      codes[i] = arm64_frame_pointer_code(&frame, row);
      matters = codes[i].kind != ARM64_NOP;
    }
    arm64_apply(&frame, codes[i]);
    if (!matters) continue;
    plan->body = frame;
    length = i + 1;
  }
  plan->prologue = keep_sequence(plan, procedure->first, procedure->first + length, codes);
  count_bytes(plan, &plan->prologue);
}

// The instruction that ends an epilogue: the last of a straight run with no frame. The procedure's end if
// none.
static size_t find_exit(const Procedure *procedure, size_t index) {
  static const Arm64Frame bare;
  for (size_t i = index; i < procedure->end && i - index < MAX_SEQUENCE; i++) {
    bool is_last = i + 1 == procedure->end || !is_one_word(procedure, i);
    if (arm64_is_exact(&bare, procedure->rows[i]) &&
        (is_last || i - index + 1 == MAX_SEQUENCE ||
         !operation_goes_on(procedure->instructions[i].operation) ||
         !arm64_is_exact(&bare, procedure->rows[i + 1])))
      return i;
    if (is_last) break;
  }
  return procedure->end;
}

static bool codes_equal(Arm64Code left, Arm64Code right) {
  return left.kind == right.kind && left.reg == right.reg && left.second == right.second &&
         left.growth == right.growth && left.offset == right.offset;
}

// The assembler keeps the codes of equal epilogues once. Most are like the first or the latest.
static bool is_repeated(const Sequence *sequence, const Sequence *earlier) {
  size_t length = sequence->end - sequence->first;
  if (earlier->end - earlier->first != length) return false;
  for (size_t i = 0; i < length; i++)
    if (!codes_equal(sequence->codes[i], earlier->codes[i])) return false;
  return true;
}

// The code for an epilogue's instruction, given the frame that it leaves.
static Arm64Code undone_by(const Procedure *procedure, size_t index, const Arm64Frame *frame) {
  const Operation *operation = procedure->instructions[index].operation;
  const Row *row = procedure->rows[index];
  if (operation->effect_count == 1 && operation->effects->reg == AARCH64_SP &&
      operation->effects->base == AARCH64_FP) {
    Arm64Code code = arm64_frame_pointer_code(frame, row);
    if (arm64_leads_to(frame, code, row)) return code;
  }
  return arm64_step(frame, row);
}

// Works back from the exit, as an epilogue is a prologue in reverse. It must take in instruction `index`, and
// takes in those from `earliest` on that also dismantle the frame.
static bool plan_epilogue(Plan *plan, size_t earliest, size_t index) {
  const Procedure *procedure = plan->procedure;
  size_t end = find_exit(procedure, index), first = end;
  if (end == procedure->end) return false;

  Arm64Code codes[MAX_SEQUENCE], *code = codes + MAX_SEQUENCE;
  Arm64Frame frame = {0};
  for (; first > earliest && code > codes; first--) {
    const Row *row = procedure->rows[first - 1];
    Arm64Code step = undone_by(procedure, first - 1, &frame);
    bool leads_here =
        is_one_word(procedure, first - 1) && procedure->instructions[first - 1].operation->flow == FLOW_NEXT;
    if (first <= index && (step.kind == ARM64_NOP || !leads_here)) break;
    if (step.kind == ARM64_NOP && !arm64_is_exact(&frame, row)) return false;
    arm64_apply(&frame, *--code = step);
  }

  Sequence epilogue = keep_sequence(plan, first, end, code);
  if (!plan->epilogues.count || !(is_repeated(&epilogue, plan->epilogues.items) ||
                                  is_repeated(&epilogue, &VECTOR_LAST(plan->epilogues))))
    count_bytes(plan, &epilogue);
  VECTOR_PUSH(plan->epilogues, epilogue);
  return plan->code_bytes <= MAX_CODE_BYTES && plan->epilogues.count <= MAX_EPILOGUES;
}

static bool make_plan(Plan *plan) {
  const Procedure *procedure = plan->procedure;
  if (!has_plain_length(procedure) || !arm64_is_exact(&plan->body, procedure->rows[procedure->first]))
    return false;
  plan_prologue(plan);
  const Row *exact = NULL;
  for (size_t i = plan->prologue.end, earliest = i; i < procedure->end; i++) {
    if (procedure->rows[i] == exact || arm64_is_exact(&plan->body, procedure->rows[i])) {
      exact = procedure->rows[i];
      continue;
    }
    if (!plan_epilogue(plan, earliest, i)) return false;
    i = VECTOR_LAST(plan->epilogues).end;
    earliest = i + 1;
  }
  return true;
}

static void write_save(Buffer *output, Arm64Code code) {
  bool is_vector = code.reg >= AARCH64_V0, is_pair = code.second != NO_REGISTER;
  bool with_link = is_pair && code.second != code.reg + 1;
  buffer_string(output, with_link ? ".seh_save_lrpair" : is_vector ? ".seh_save_freg" : ".seh_save_reg");
  if (is_pair && !with_link) buffer_string(output, "p");
  if (code.growth) buffer_string(output, "_x");
  buffer_string(output, is_vector ? " d" : " x");
  buffer_integer(output, code.reg % AARCH64_V0);
  buffer_string(output, ", ");
  buffer_integer(output, code.growth + code.offset);
}

static void write_code(Buffer *output, Arm64Code code) {
  switch ((Arm64CodeKind)code.kind) {
  case ARM64_NOP: buffer_string(output, ".seh_nop"); break;
  case ARM64_SIGN: buffer_string(output, ".seh_pac_sign_lr"); break;
  case ARM64_SAVE: write_save(output, code); break;
  case ARM64_ALLOCATE:
    buffer_string(output, ".seh_stackalloc ");
    buffer_integer(output, code.growth);
    break;
  case ARM64_SET_FRAME:
    buffer_string(output, code.offset ? ".seh_add_fp " : ".seh_set_fp");
    if (code.offset) buffer_integer(output, code.offset);
    break;
  }
}

static void write_sequence(Splicer *splicer, const Sequence *sequence, const char *ending) {
  for (size_t i = sequence->first; i < sequence->end; i++)
    write_code(splice_at(splicer, i + 1), sequence->codes[i - sequence->first]);
  buffer_string(splice_at(splicer, sequence->end), ending);
}

static void write_plan(EntryWriter *writer, const Plan *plan) {
  entries_start_directives(writer);
  entry_open(writer, plan->procedure->first);
  write_sequence(writer->splicer, &plan->prologue, ".seh_endprologue");
  VECTOR_EACH (epilogue, plan->epilogues) {
    buffer_string(splice_at(writer->splicer, epilogue->first), ".seh_startepilogue");
    write_sequence(writer->splicer, epilogue, ".seh_endepilogue");
  }
  entry_close(writer, plan->procedure->end);
}

static bool try_plan(EntryWriter *writer, bool trusts_frame_pointer) {
  Plan plan = {.procedure = writer->procedure,
               .arena = splicer_arena(writer->splicer),
               .has_handler = writer->handler->directive,
               .trusts_frame_pointer = trusts_frame_pointer};
  bool is_exact = make_plan(&plan);
  if (is_exact) write_plan(writer, &plan);
  VECTOR_FREE(plan.epilogues);
  return is_exact;
}

static bool uses_frame_pointer(const Procedure *procedure) {
  for (size_t i = procedure->first; i < procedure->end; i++)
    if (row_is_known(procedure->rows[i]) && procedure->rows[i]->cfa.base == AARCH64_FP) return true;
  return false;
}

bool arm64_write_directives(EntryWriter *writer) {
  const Handler *handler = writer->handler;
  if (handler->directive && !handler_data_follows(handler, writer->procedure, writer->procedure->end - 1))
    return false;
  bool is_framed = uses_frame_pointer(writer->procedure);
  return try_plan(writer, is_framed) || try_plan(writer, !is_framed);
}
