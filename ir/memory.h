/* A module's memory: an arena that lives as long as the module, scratch that is released in stack
 * order, and growable containers. An allocation that fails does not return. */
#ifndef IR_MEMORY_H
#define IR_MEMORY_H

#include <whittle.h>

/* For what runs on every module. Such functions lie side by side, so that a call which finds the
 * caches cold touches few pages. */
#define IR_HOT __attribute__((hot))

typedef uint32_t ir_id;
struct ir_module;

typedef struct ir_arena {
    char *next, *end;
    struct ir_chunk *chunks, *spare;
    size_t chunk_size;
    bool maps_huge_pages;
} ir_arena;

/* From ids to numbers, 0 by default. Making or clearing one costs nothing, since an entry counts
 * only if it bears the current epoch. */
typedef struct ir_map {
    struct ir_map_entry {
        uint32_t epoch, value;
    } * entries;
    uint32_t capacity, epoch;
    struct ir_module *module;
    struct ir_map *next;
} ir_map;

typedef struct ir_memory {
    whittle_allocator allocator;
    ir_arena lasting, scratch;
    size_t room; /* bytes by which the arenas may still grow */
    ir_map *busy_maps, *idle_maps, *lasting_maps;
} ir_memory;

typedef struct ir_mark {
    char *next;
    struct ir_chunk *chunk;
    ir_map *maps;
} ir_mark;

/* malloc and free if `allocator` is NULL. */
const whittle_allocator *ir_allocator_or_default(const whittle_allocator *allocator);

void ir_memory_init(ir_memory *memory, const whittle_allocator *allocator, size_t input_size);
void ir_memory_free(ir_memory *memory);

/* From now on the arenas may grow only in proportion to the module as it stands. */
void ir_limit_memory(struct ir_module *module);

/* Straight from the allocator. Whoever holds the result must be able to free it after ir_fail. */
void *ir_allocate(struct ir_module *module, size_t size);
void ir_free(ir_memory *memory, void *block);

/* Replaces such a block, which may be NULL, with a larger one whose new part is zero. */
void *ir_enlarge(struct ir_module *module, void *block, size_t size, size_t new_size);

void ir_arena_grow(struct ir_module *module, ir_arena *arena, size_t size);

static inline void *ir_arena_take(struct ir_module *module, ir_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= (size_t)(arena->end - arena->next))
        ir_arena_grow(module, arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

/* Uninitialized, for the module's life. */
#define ir_new(module, type, count)                                                                \
    ((type *)ir_arena_take(module, &(module)->memory.lasting, sizeof(type) * (size_t)(count)))

/* Zeroed, until an earlier mark is released. The pipeline does that after each run of a pass. */
void *ir_scratch_bytes(struct ir_module *module, size_t count, size_t size);
#define ir_scratch(module, type, count) ((type *)ir_scratch_bytes(module, count, sizeof(type)))

ir_mark ir_scratch_mark(struct ir_module *module);
void ir_scratch_release(struct ir_module *module, ir_mark mark);

/* A map is released with the scratch memory around it; a lasting one with the module. */
ir_map *ir_map_new(struct ir_module *module);
ir_map *ir_map_new_lasting(struct ir_module *module);
void ir_map_grow(ir_map *map, ir_id id);

static inline void ir_map_clear(ir_map *map)
{
    map->epoch++;
}

static inline uint32_t ir_map_get(const ir_map *map, ir_id id)
{
    return id < map->capacity && map->entries[id].epoch == map->epoch ? map->entries[id].value : 0;
}

static inline void ir_map_set(ir_map *map, ir_id id, uint32_t value)
{
    if (id >= map->capacity)
        ir_map_grow(map, id);
    map->entries[id] = (struct ir_map_entry){map->epoch, value};
}

/* A growable array in scratch memory; all zeros is an empty one. It must not grow between a later
 * mark and its release. */
#define IR_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

typedef IR_VECTOR(uint32_t) ir_words;
typedef IR_VECTOR(struct ir_inst *) ir_insts;
typedef IR_VECTOR(struct ir_block *) ir_blocks;
typedef IR_VECTOR(struct ir_function *) ir_functions;

void *ir_vector_grow(struct ir_module *module, const void *items, uint32_t *capacity, size_t size);

/* The item is the last argument, and may be a compound literal. */
#define ir_push(module, vector, ...)                                                               \
    do {                                                                                           \
        __typeof__(*(vector)->items) pushed_item = (__VA_ARGS__);                                  \
        if ((vector)->count == (vector)->capacity)                                                 \
            (vector)->items =                                                                      \
                ir_vector_grow(module, (vector)->items, &(vector)->capacity, sizeof(pushed_item)); \
        (vector)->items[(vector)->count++] = pushed_item;                                          \
    } while (0)

#define ir_pop(vector) ((vector)->items[--(vector)->count])

#endif
