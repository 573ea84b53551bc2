// Allocation that cannot fail, arenas and growing arrays.
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *memory_zeroed(size_t size);
void *memory_resize(void *block, size_t size);

// Readies the heap for the work on a large input.
void memory_prepare_heap(void);

// Called before the process ends for want of memory.
extern void (*memory_on_exhaustion)(void);

// Many small blocks with one lifetime. A zeroed Arena is an empty one.
typedef struct {
  struct ArenaChunk *chunks;
  char *next;
  size_t left;
} Arena;

void arena_grow(Arena *arena, size_t size);

// The block is not cleared.
static inline void *arena_allocate(Arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (size >= arena->left) arena_grow(arena, size);
  void *block = arena->next;
  arena->next += size;
  arena->left -= size;
  return block;
}

void *arena_zeroed(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *source, size_t size);
char *arena_string(Arena *arena, const char *start, size_t length);

// Forgets every block, but keeps the largest chunk for the next use.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

// A zeroed vector is an empty one. The macros evaluate `vector` more than once.
#define VECTOR(Type)                                                                                         \
  struct {                                                                                                   \
    Type *items;                                                                                             \
    size_t count, capacity;                                                                                  \
  }

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define VECTOR_RESERVE(vector, wanted)                                                                       \
  ((wanted) > (vector).capacity ? (void)((vector).items = vector_grow((vector).items, &(vector).capacity,    \
                                                                      (wanted), sizeof(*(vector).items)))    \
                                : (void)0)
#define VECTOR_PUSH(vector, ...)                                                                             \
  (VECTOR_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__),               \
   (void)(vector).count++)
#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_EACH(item, vector)                                                                            \
  for (__typeof__(&*(vector).items) item = (vector).items;                                                   \
       (item) && (item) < (vector).items + (vector).count; (item)++)
#define VECTOR_FREE(vector) free((vector).items)

#endif
