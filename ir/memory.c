/* Arenas, maps and vectors. */
#include "ir/module.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Chunks are cut to the input's size, so that small modules need one and large ones waste little.
 * The largest stays below the size from which malloc maps fresh pages for each call. */
enum {
    SMALLEST_CHUNK = 8 << 10,
    LARGEST_CHUNK = 96 << 10,
    LAZY_TABLE = 8 << 20
};

/* On a module of megabytes, faulting small pages in takes as long as the default passes do. Unless
 * the caller brings an allocator, its nodes go into huge pages, apart from the program's heap. */
enum {
    HUGE_PAGE = 2 << 20,
    HUGE_INPUT = 1 << 20
};

/* The limit on work alone would let phis take hundreds of times the input's size. */
enum {
    ROOM_FOR_ANY_MODULE = 64 << 20,
    ROOM_PER_WORD = 256,
    ROOM_PER_ID = 32
};

typedef struct ir_chunk {
    struct ir_chunk *next;
    size_t size; /* of the bytes that follow */
    _Alignas(8) bool is_mapped;
} ir_chunk;

IR_HOT static void *default_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

IR_HOT static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

const whittle_allocator *ir_allocator_or_default(const whittle_allocator *allocator)
{
    static const whittle_allocator standard = {default_allocate, default_release, NULL};
    return allocator ? allocator : &standard;
}

IR_HOT void ir_memory_init(ir_memory *memory, const whittle_allocator *allocator, size_t input_size)
{
    size_t size = input_size < LARGEST_CHUNK - SMALLEST_CHUNK ? SMALLEST_CHUNK + input_size
                                                              : (size_t)LARGEST_CHUNK;
    *memory = (ir_memory){
        .allocator = *ir_allocator_or_default(allocator),
        .lasting = {.chunk_size = size, .maps_huge_pages = !allocator && input_size >= HUGE_INPUT},
        .scratch = {.chunk_size = size / 2},
        .room = SIZE_MAX / 2,
    };
}

IR_HOT void ir_limit_memory(ir_module *module)
{
    uint64_t room = ROOM_FOR_ANY_MODULE + (uint64_t)ROOM_PER_WORD * module->word_count +
                    (uint64_t)ROOM_PER_ID * module->bound;
    module->memory.room = room < SIZE_MAX / 2 ? (size_t)room : SIZE_MAX / 2;
}

IR_HOT void *ir_allocate(ir_module *module, size_t size)
{
    void *block = module->memory.allocator.allocate(module->memory.allocator.user, size);
    if (!block)
        ir_fail(module, WHITTLE_NO_MEMORY, "%zu bytes could not be allocated", size);
    return block;
}

static void *allocate_zeros(ir_module *module, size_t size)
{
    /* Where ids are sparse, most pages of a table are never written, and calloc's cost nothing. */
    bool is_lazy = size >= LAZY_TABLE && module->memory.allocator.allocate == default_allocate;
    void *block = is_lazy ? calloc(1, size) : NULL;
    return block ? block : memset(ir_allocate(module, size), 0, size);
}

IR_HOT void ir_free(ir_memory *memory, void *block)
{
    if (block)
        memory->allocator.release(memory->allocator.user, block);
}

void *ir_enlarge(ir_module *module, void *block, size_t size, size_t new_size)
{
    char *larger = allocate_zeros(module, new_size);
    if (block)
        memcpy(larger, block, size);
    ir_free(&module->memory, block);
    return larger;
}

static void free_chunks(ir_memory *memory, ir_chunk *chunk)
{
    while (chunk) {
        ir_chunk *next = chunk->next;
        if (chunk->is_mapped)
            munmap(chunk, HUGE_PAGE);
        else
            ir_free(memory, chunk);
        chunk = next;
    }
}

static void free_maps(ir_memory *memory, const ir_map *map)
{
    for (; map; map = map->next)
        ir_free(memory, map->entries);
}

IR_HOT void ir_memory_free(ir_memory *memory)
{
    free_maps(memory, memory->busy_maps);
    free_maps(memory, memory->idle_maps);
    free_maps(memory, memory->lasting_maps);
    free_chunks(memory, memory->scratch.chunks);
    free_chunks(memory, memory->scratch.spare);
    free_chunks(memory, memory->lasting.chunks);
}

static ir_chunk *map_huge_page(ir_module *module)
{
    void *page = mmap(NULL, HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        ir_fail(module, WHITTLE_NO_MEMORY, "%d bytes could not be allocated", HUGE_PAGE);
    (void)madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
    return page;
}

static inline ir_chunk *new_chunk(ir_module *module, const ir_arena *arena, size_t size)
{
    bool is_mapped = arena->maps_huge_pages && size < arena->chunk_size;
    size_t room = size < arena->chunk_size ? arena->chunk_size : size + 8;
    room = is_mapped ? HUGE_PAGE - sizeof(ir_chunk) : room;
    if (room > module->memory.room)
        ir_fail(module, WHITTLE_LIMIT, "the memory limit is exceeded");
    module->memory.room -= room;
    ir_chunk *chunk = is_mapped ? map_huge_page(module) : ir_allocate(module, sizeof *chunk + room);
    *chunk = (ir_chunk){.size = room, .is_mapped = is_mapped};
    return chunk;
}

IR_HOT void ir_arena_grow(ir_module *module, ir_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        ir_fail(module, WHITTLE_NO_MEMORY, "%zu bytes could not be allocated", size);
    while (arena->spare && arena->spare->size <= size) {
        ir_chunk *too_small = arena->spare;
        arena->spare = too_small->next;
        module->memory.room += too_small->size;
        ir_free(&module->memory, too_small);
    }
    ir_chunk *chunk = arena->spare;
    if (chunk)
        arena->spare = chunk->next;
    else
        chunk = new_chunk(module, arena, size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->next = (char *)(chunk + 1);
    arena->end = arena->next + chunk->size;
}

static void *take_scratch(ir_module *module, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        ir_fail(module, WHITTLE_NO_MEMORY, "%zu items could not be allocated", count);
    return ir_arena_take(module, &module->memory.scratch, bytes);
}

void *ir_scratch_bytes(ir_module *module, size_t count, size_t size)
{
    return memset(take_scratch(module, count, size), 0, count * size);
}

IR_HOT ir_mark ir_scratch_mark(ir_module *module)
{
    const ir_memory *memory = &module->memory;
    return (ir_mark){memory->scratch.next, memory->scratch.chunks, memory->busy_maps};
}

IR_HOT void ir_scratch_release(ir_module *module, ir_mark mark)
{
    ir_memory *memory = &module->memory;
    ir_arena *arena = &memory->scratch;
    while (arena->chunks != mark.chunk) {
        ir_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? (char *)(mark.chunk + 1) + mark.chunk->size : NULL;

    while (memory->busy_maps != mark.maps) {
        ir_map *map = memory->busy_maps;
        memory->busy_maps = map->next;
        map->next = memory->idle_maps;
        memory->idle_maps = map;
    }
}

static ir_map *take_map(ir_module *module, ir_map **list)
{
    ir_map *map = module->memory.idle_maps;
    if (map) {
        module->memory.idle_maps = map->next;
    } else {
        map = ir_new(module, ir_map, 1);
        *map = (ir_map){.module = module};
    }
    ir_map_clear(map);
    map->next = *list;
    *list = map;
    return map;
}

ir_map *ir_map_new(ir_module *module)
{
    return take_map(module, &module->memory.busy_maps);
}

ir_map *ir_map_new_lasting(ir_module *module)
{
    return take_map(module, &module->memory.lasting_maps);
}

void ir_map_grow(ir_map *map, ir_id id)
{
    ir_module *module = map->module;
    IR_REQUIRE(module, id < module->id_capacity, "%%%u is past the id bound", id);
    map->entries = ir_enlarge(module, map->entries, map->capacity * sizeof *map->entries,
                              module->id_capacity * sizeof *map->entries);
    map->capacity = module->id_capacity;
}

void *ir_vector_grow(ir_module *module, const void *items, uint32_t *capacity, size_t size)
{
    uint32_t count = *capacity;
    if (count > UINT32_MAX / 4)
        ir_fail(module, WHITTLE_LIMIT, "a list has more than %u items", count);
    *capacity = count ? count * 2 : 8;
    void *larger = take_scratch(module, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}
