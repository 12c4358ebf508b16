/* Random numbers, and instructions as words. */
#include "internal.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *gen_reallocate(void *memory, size_t size)
{
    memory = realloc(memory, size);
    if (!memory)
        abort();
    return memory;
}

/* SplitMix64. */
uint64_t generator_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t gen_below(generator *g, uint32_t limit)
{
    return (uint32_t)((generator_random(&g->random) >> 32) * limit >> 32);
}

bool gen_chance(generator *g, uint32_t percent)
{
    return gen_below(g, 100) < percent;
}

uint32_t gen_pick(generator *g, const uint32_t *choices, size_t count)
{
    return choices[gen_below(g, (uint32_t)count)];
}

bool gen_has(const generator *g, uint32_t features)
{
    return (g->options.features & features) == features;
}

bool gen_in_ssa(const generator *g)
{
    return g->options.form == GENERATOR_SSA;
}

bool gen_keeps_code_alive(const generator *g)
{
    return g->options.shape != GENERATOR_FUNCTIONS;
}

gen_id gen_new_id(generator *g)
{
    return g->bound++;
}

void gen_append(gen_words *words, const uint32_t *data, size_t count)
{
    if (count == 0)
        return;
    if (words->count + count > words->capacity) {
        words->capacity = 2 * (words->count + count);
        words->data = gen_reallocate(words->data, words->capacity * sizeof *data);
    }
    memcpy(words->data + words->count, data, count * sizeof *data);
    words->count += count;
}

void gen_extend(gen_words *words, size_t start, const uint32_t *operands, size_t count)
{
    gen_append(words, operands, count);
    words->data[start] += (uint32_t)count << SpvWordCountShift;
}

void gen_put(gen_words *words, SpvOp op, const uint32_t *operands, size_t count)
{
    gen_append(words, GEN_LIST((uint32_t)(count + 1) << SpvWordCountShift | op));
    gen_append(words, operands, count);
}

void gen_extend_text(gen_words *words, size_t start, const char *text)
{
    uint32_t padded[16] = {0};
    int length = snprintf((char *)padded, sizeof padded, "%s", text);
    gen_extend(words, start, padded, (size_t)length / sizeof *padded + 1);
}

gen_id gen_op(generator *g, SpvOp op, gen_id type, const uint32_t *operands, size_t count)
{
    gen_id result = gen_new_id(g);
    size_t start = g->body.count;
    GEN_DO(g, op, type, result);
    gen_extend(&g->body, start, operands, count);
    return result;
}

typedef struct declaration {
    uint32_t op, type, count, operands[8];
    gen_id result; /* no part of the key */
} declaration;

static int compare_declarations(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(declaration, result));
}

gen_id gen_global(generator *g, SpvOp op, gen_id type, const uint32_t *operands, size_t count)
{
    declaration wanted = {.op = op, .type = type, .count = (uint32_t)count};
    for (size_t i = 0; i < count; i++)
        wanted.operands[i] = operands[i];
    declaration **found = tfind(&wanted, &g->interned, compare_declarations);
    if (found)
        return (*found)->result;

    wanted.result = gen_new_id(g);
    declaration *kept = gen_reallocate(NULL, sizeof *kept);
    *kept = wanted;
    tsearch(kept, &g->interned, compare_declarations);

    size_t start = g->globals.count;
    if (type)
        GEN_PUT(&g->globals, op, type, wanted.result);
    else
        GEN_PUT(&g->globals, op, wanted.result);
    gen_extend(&g->globals, start, operands, count);
    return wanted.result;
}

gen_id gen_global_variable(generator *g, gen_id type, SpvStorageClass storage, gen_id initializer)
{
    gen_id pointer_type = gen_pointer_type(g, storage, type);
    gen_id variable = gen_new_id(g);
    uint32_t operands[] = {pointer_type, variable, storage, initializer};
    gen_put(&g->globals, SpvOpVariable, operands, initializer ? 4 : 3);
    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
        gen_has(g, GENERATOR_SPIRV_1_5))
        gen_append(&g->interface, &variable, 1);
    gen_name(g, variable, "global");
    return variable;
}

void gen_name(generator *g, gen_id id, const char *prefix)
{
    if (gen_in_ssa(g))
        return;
    char name[32];
    snprintf(name, sizeof name, "%s%u", prefix, id);
    size_t start = g->names.count;
    GEN_PUT(&g->names, SpvOpName, id);
    gen_extend_text(&g->names, start, name);
}
