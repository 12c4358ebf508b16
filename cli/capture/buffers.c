/* Fills a shader's buffers by their declared types, and compares them by those types.
 *
 * Random bits would be NaNs as floats, and endless loops or wild indices as integers. So floats are
 * sixteenths from 1/16 to 8, and integers are small and never 0. A value depends on its place and
 * not on its neighbours, so it stays as it is while a shader is reduced.
 */
#include "cli/capture/buffers.h"

#include "cli/support/message.h"
#include "ir/annotations.h"
#include "ir/types.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    OPEN_ENDED_SIZE = 256 << 10, /* of an array whose length the shader leaves open */
    UNIFORM_SIZE = 16 << 10,     /* the same, within what every device can bind */
    PUSH_CONSTANT_SIZE = 256,
    MOST_BYTES = 256 << 20,
    MOST_STEPS = 1 << 29,
    MOST_DEPTH = 255,
    ALIGNMENT = 256,        /* of a buffer's offset: the most that a device may ask for */
    OPEN_ENDED_BINDING = 8, /* the elements of an array of buffers whose length is left open */
    LARGEST_DATUM = 64,
    LARGEST_PARAMETER = 8, /* these are often sizes, and get multiplied */
    FLOAT_STEPS = 128,
    FLOAT_UNIT = 16,
    IS_FLOAT = 0x80,
    HALF_FRACTION_BITS = 10,
    HALF_BIAS = 15,
    HALF_SPECIAL = 31
};

typedef struct seeding {
    ir_module *module;
    replay_buffers *all;
    uint64_t seed;
    replay_buffer *buffer; /* the one being filled, which is the last */
    size_t capacity, steps;
} seeding;

typedef struct matrix_layout {
    uint32_t stride;
    bool is_row_major;
} matrix_layout;

/* ---- Scalars ---- */

static uint64_t float_bits(double value, size_t size)
{
    uint64_t bits = 0;
    if (size == sizeof(double)) {
        memcpy(&bits, &value, size);
    } else if (size == sizeof(float)) {
        memcpy(&bits, &(float){(float)value}, size);
    } else {
        int exponent = ilogb(value);
        bits = (uint64_t)ldexp(value, HALF_FRACTION_BITS - exponent) +
               ((uint64_t)(exponent + HALF_BIAS - 1) << HALF_FRACTION_BITS);
    }
    return bits;
}

static double float_value(uint64_t bits, size_t size)
{
    if (size == sizeof(double))
        return *(double *)memcpy(&(double){0}, &bits, size);
    if (size == sizeof(float))
        return *(float *)memcpy(&(float){0}, &bits, size);
    int exponent = (int)(bits >> HALF_FRACTION_BITS) & HALF_SPECIAL;
    int fraction = (int)bits & ((1 << HALF_FRACTION_BITS) - 1);
    double magnitude = ldexp(fraction + (exponent ? 1 << HALF_FRACTION_BITS : 0),
                             (exponent ? exponent : 1) - HALF_BIAS - HALF_FRACTION_BITS);
    if (exponent == HALF_SPECIAL)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> (2 * CHAR_BIT - 1) ? -magnitude : magnitude;
}

static void grow(seeding *work, size_t size)
{
    replay_buffers *all = work->all;
    if (size <= work->capacity)
        return;
    if (size > MOST_BYTES)
        ir_fail(work->module, WHITTLE_LIMIT, "its buffers take over %d MB", MOST_BYTES >> 20);
    size_t added = 2 * size - work->capacity;
    all->bytes = cli_allocated(realloc(all->bytes, 2 * size));
    all->scalars = cli_allocated(realloc(all->scalars, 2 * size));
    memset(all->bytes + work->capacity, 0, added);
    memset(all->scalars + work->capacity, 0, added);
    work->capacity += added;
}

static void seed_scalar(seeding *work, ir_id type, size_t offset)
{
    replay_buffer *buffer = work->buffer;
    size_t size = ir_scalar_width(work->module, type) / CHAR_BIT;
    IR_REQUIRE(work->module, size >= 1 && size <= sizeof(uint64_t), "a buffer holds an odd scalar");
    bool is_float = ir_op_of(work->module, type) == SpvOpTypeFloat && size > 1;
    uint64_t place[] = {buffer->set, buffer->binding, buffer->element, offset};
    uint64_t random = XXH3_64bits_withSeed(place, sizeof place, work->seed);
    uint64_t largest = buffer->kind == REPLAY_STORAGE_BUFFER ? LARGEST_DATUM : LARGEST_PARAMETER;
    uint64_t bits = is_float ? float_bits((double)(random % FLOAT_STEPS + 1) / FLOAT_UNIT, size)
                             : random % largest + 1;
    grow(work, buffer->offset + offset + size);
    memcpy(work->all->bytes + buffer->offset + offset, &bits, size);
    work->all->scalars[buffer->offset + offset] = (unsigned char)(size | (is_float ? IS_FLOAT : 0));
    if (offset + size > buffer->size)
        buffer->size = offset + size;
}

/* ---- Types ---- */

static uint32_t parameter(ir_module *module, const ir_inst *decoration, uint32_t operand)
{
    return decoration ? ir_literal(module, decoration, operand) : 0;
}

static void seed_vector(seeding *work, ir_id type, size_t offset, size_t step)
{
    for (uint32_t i = 0; i < ir_member_count(work->module, type); i++)
        seed_scalar(work, ir_member_type(work->module, type, 0), offset + i * step);
}

static size_t component_size(ir_module *module, ir_id vector)
{
    return ir_scalar_width(module, ir_scalar_type(module, vector)) / CHAR_BIT;
}

static void seed_matrix(seeding *work, ir_id type, size_t offset, matrix_layout layout)
{
    ir_id column = ir_member_type(work->module, type, 0);
    size_t size = component_size(work->module, column);
    for (uint32_t i = 0; i < ir_member_count(work->module, type); i++)
        seed_vector(work, column, offset + i * (layout.is_row_major ? size : layout.stride),
                    layout.is_row_major ? layout.stride : size);
}

static size_t array_length(const seeding *work, ir_id type, size_t stride, size_t offset)
{
    static const size_t sizes[] = {[REPLAY_STORAGE_BUFFER] = OPEN_ENDED_SIZE,
                                   [REPLAY_UNIFORM_BUFFER] = UNIFORM_SIZE,
                                   [REPLAY_PUSH_CONSTANTS] = PUSH_CONSTANT_SIZE};
    size_t length = ir_member_count(work->module, type);
    size_t size = sizes[work->buffer->kind];
    if (length)
        return length;
    return stride && offset + stride < size ? (size - offset) / stride : 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static void seed_value(seeding *work, ir_id type, size_t offset, matrix_layout layout, int depth)
{
    ir_module *module = work->module;
    SpvOp op = ir_op_of(module, type);
    if (depth > MOST_DEPTH || ++work->steps > MOST_STEPS)
        ir_fail(module, WHITTLE_LIMIT, "the types of its buffers are too large");
    if (op == SpvOpTypeInt || op == SpvOpTypeFloat) {
        seed_scalar(work, type, offset);
    } else if (op == SpvOpTypeVector) {
        seed_vector(work, type, offset, component_size(module, type));
    } else if (op == SpvOpTypeMatrix) {
        seed_matrix(work, type, offset, layout);
    } else if (op == SpvOpTypeArray || op == SpvOpTypeRuntimeArray) {
        size_t stride =
            parameter(module, ir_find_decoration(module, type, SpvDecorationArrayStride), 2);
        size_t length = array_length(work, type, stride, offset);
        for (size_t i = 0; i < length; i++)
            seed_value(work, ir_member_type(module, type, 0), offset + i * stride, layout,
                       depth + 1);
    } else if (op == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < ir_member_count(module, type); i++) {
#define DECORATION(name) ir_find_member_decoration(module, type, i, SpvDecoration##name)
            layout = (matrix_layout){parameter(module, DECORATION(MatrixStride), 3),
                                     DECORATION(RowMajor) != NULL};
            seed_value(work, ir_member_type(module, type, i),
                       offset + parameter(module, DECORATION(Offset), 3), layout, depth + 1);
        }
    } else {
        ir_fail(module, WHITTLE_UNSUPPORTED, "the shader has an %s in a buffer", ir_op_name(op));
    }
}

/* ---- Variables ---- */

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

/* Of several variables that name one binding, the first gives the types. */
static bool is_seeded(const replay_buffers *all, const replay_buffer *buffer)
{
    for (const replay_buffer *other = all->buffers; other != all->buffers + all->count; other++) {
        if (other->kind == buffer->kind && other->set == buffer->set &&
            other->binding == buffer->binding)
            return true;
    }
    return false;
}

static void add_buffer(seeding *work, replay_buffer buffer, ir_id type)
{
    replay_buffers *all = work->all;
    if (all->count == REPLAY_MOST_BUFFERS)
        ir_fail(work->module, WHITTLE_LIMIT, "the shader has over %d buffers", REPLAY_MOST_BUFFERS);
    buffer.offset = all->size;
    buffer.size = sizeof(uint32_t);
    work->buffer = &all->buffers[all->count++];
    *work->buffer = buffer;
    seed_value(work, type, 0, (matrix_layout){0}, 0);
    work->buffer->size = round_up(work->buffer->size, sizeof(uint32_t));
    all->size += round_up(work->buffer->size, ALIGNMENT);
    grow(work, all->size);
}

static void seed_variable(seeding *work, const ir_inst *variable, SpvStorageClass storage)
{
    ir_module *module = work->module;
    ir_id type = ir_pointee(module, variable->type);
    uint32_t count = 1;
    if (ir_op_of(module, type) != SpvOpTypeStruct) {
        count = ir_member_count(module, type) ? ir_member_count(module, type) : OPEN_ENDED_BINDING;
        type = ir_member_type(module, type, 0);
    }
    ir_id id = variable->result;
    replay_buffer buffer = {
        .set = parameter(module, ir_find_decoration(module, id, SpvDecorationDescriptorSet), 2),
        .binding = parameter(module, ir_find_decoration(module, id, SpvDecorationBinding), 2),
    };
    if (storage == SpvStorageClassPushConstant)
        buffer.kind = REPLAY_PUSH_CONSTANTS;
    else if (storage == SpvStorageClassUniform &&
             !ir_has_decoration(module, type, SpvDecorationBufferBlock))
        buffer.kind = REPLAY_UNIFORM_BUFFER;
    if (is_seeded(work->all, &buffer))
        return;
    for (; buffer.element < count; buffer.element++)
        add_buffer(work, buffer, type);
}

static void seed_module(ir_module *module, void *context)
{
    seeding *work = context;
    work->module = module;
    ir_for_each_global(inst, module) {
        if (inst->op == IR_OP_UNTYPED_VARIABLE)
            ir_fail(module, WHITTLE_UNSUPPORTED, "the shader has an untyped variable");
        if (inst->op == SpvOpTypePointer &&
            ir_storage_class(module, inst->result) == SpvStorageClassPhysicalStorageBuffer)
            ir_fail(module, WHITTLE_UNSUPPORTED, "the shader uses the addresses of buffers");
        if (inst->op != SpvOpVariable)
            continue;
        SpvStorageClass storage = ir_storage_class(module, inst->type);
        if (storage == SpvStorageClassUniformConstant && ir_use_count(module, inst->result))
            ir_fail(module, WHITTLE_UNSUPPORTED, "the shader uses an image or another handle");
        if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
            storage == SpvStorageClassPushConstant)
            seed_variable(work, inst, storage);
    }
    if (work->all->count == 0)
        ir_fail(module, WHITTLE_UNSUPPORTED, "the shader has no buffer");
}

bool replay_seed_buffers(const cli_module *module, uint64_t seed, replay_buffers *buffers,
                         char message[WHITTLE_MESSAGE_SIZE])
{
    seeding work = {.all = buffers, .seed = seed};
    return ir_with_module(module->words, module->word_count, NULL, seed_module, &work, message) ==
           WHITTLE_UNCHANGED;
}

void replay_free_buffers(replay_buffers *buffers)
{
    free(buffers->bytes);
    free(buffers->scalars);
}

/* ---- Comparing ---- */

static bool are_close(double first, double second, double tolerance)
{
    if (!isfinite(first) || !isfinite(second))
        return first == second || (isnan(first) && isnan(second));
    return fabs(first - second) <= tolerance * fmax(1, fmax(fabs(first), fabs(second)));
}

static char *describe(const replay_buffers *all, size_t at, size_t size, const uint64_t bits[2])
{
    const replay_buffer *buffer = all->buffers + all->count - 1;
    while (buffer->offset > at)
        buffer--;
    char *values = all->scalars[at] & IS_FLOAT
                       ? cli_format("%.9g against %.9g", float_value(bits[0], size),
                                    float_value(bits[1], size))
                       : cli_format("%#" PRIx64 " against %#" PRIx64, bits[0], bits[1]);
    char *text =
        cli_format("set %" PRIu32 ", binding %" PRIu32 "[%" PRIu32 "], byte %zu is %s", buffer->set,
                   buffer->binding, buffer->element, at - buffer->offset, values);
    free(values);
    return text;
}

char *replay_compare_buffers(const replay_buffers *buffers, const void *first, const void *second,
                             double tolerance)
{
    for (size_t at = 0, size; at < buffers->size; at += size) {
        size = buffers->scalars[at] ? buffers->scalars[at] & (IS_FLOAT - 1) : 1;
        uint64_t bits[2] = {0};
        memcpy(&bits[0], (const char *)first + at, size);
        memcpy(&bits[1], (const char *)second + at, size);
        if (bits[0] != bits[1] &&
            !(tolerance > 0 && (buffers->scalars[at] & IS_FLOAT) &&
              are_close(float_value(bits[0], size), float_value(bits[1], size), tolerance)))
            return describe(buffers, at, size, bits);
    }
    return NULL;
}
