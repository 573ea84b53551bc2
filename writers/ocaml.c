// OCaml's code preserves no register. Its exception handlers are on the machine's stack: raising loads the
// stack pointer from the runtime's state and jumps, and nothing can say who the caller is in between.
#include "isa/x86/x86.h"
#include "writers/writer.h"

static const Convention convention = {
    .name = "ocaml",
    .stack_pointer = X86_RSP,
    .return_address = X86_RETURN_ADDRESS,
    .scratch = REGISTER_RANGE(X86_RAX, X86_REGISTER_COUNT - 1) & ~REGISTER_BIT(X86_RSP),
    .entry_offset = 8,
    .call_alignment = 16,
    .pushes_return_address = true,
};

// The label that opens a module's code. It shares its address with the first function, but is none.
static Symbol *find_code_begin(const Program *program) {
  VECTOR_EACH (section, program->sections) {
    const Item *first = (*section)->items.items;
    if (!(*section)->items.count || first->kind != ITEM_LABEL) continue;
    if (text_starts_with(first->symbol->name, "caml") && text_ends_with(first->symbol->name, "code_begin"))
      return first->symbol;
  }
  return NULL;
}

static bool recognise(const Program *program) { return find_code_begin(program); }

static bool supports(const Target *target) {
  return target->isa == &isa_x86_64 && target->format == FORMAT_ELF;
}

static const char *const raisers[] = {"caml_raise_exn", "caml_reraise_exn", "caml_ml_array_bound_error"};

static bool is_instruction(const Program *program, const Item *item, const char *mnemonic) {
  return item->kind == ITEM_INSTRUCTION && text_starts_with(item_text(program, item), mnemonic);
}

static void set_flow(Program *program, Item *item, Flow flow, Symbol *target) {
  Description description;
  description_from(&description, item->instruction.operation);
  description.operation.flow = (uint8_t)flow;
  item->instruction.operation = description_keep(&description, &program->arena);
  item->instruction.operand = 0;
  item->symbol = target;
}

// `try` loads its handler's address and pushes it. The handler runs with the stack as it was at that load,
// just as if the load were a branch to it.
static void link_handler(Program *program, Item *load) {
  Text text = item_text(program, load);
  const char *label = memchr(text.start, '.', text.length);
  if (!label) return;
  Text rest = text_between(label, text_end(text));
  Symbol *handler = symbols_find(&program->symbols, text_take_word(&rest));
  if (handler && handler->section) set_flow(program, load, FLOW_BRANCH, handler);
}

static void prepare(Program *program) {
  Symbol *code_begin = find_code_begin(program);
  if (code_begin) code_begin->flags |= SYMBOL_OBJECT;
  for (size_t i = 0; i < COUNT_OF(raisers); i++) {
    Symbol *symbol = symbols_find(&program->symbols, text_of(raisers[i]));
    if (symbol) symbol->flags |= SYMBOL_NO_RETURN;
  }
  VECTOR_EACH (section, program->sections)
    for (size_t i = 1; i < (*section)->items.count; i++) {
      Item *item = &(*section)->items.items[i];
      if (item[-1].kind == ITEM_INSTRUCTION && is_instruction(program, item, "push"))
        link_handler(program, item - 1);
      // This is the end of a `raise`, and leads to no jump table's target.
      if (is_instruction(program, item - 1, "pop") && is_instruction(program, item, "jmp") &&
          item->instruction.operation->via == X86_R11)
        set_flow(program, item, FLOW_TRAP, NULL);
    }
}

static void adjust(const Target *target, Text function_name, Habits *habits) {
  (void)target;
  (void)function_name;
  habits->convention = &convention;
}

const Writer ocaml_writer = {.name = "ocaml",
                             .recognise = recognise,
                             .supports = supports,

                             .adjust = adjust,
                             .prepare = prepare};
