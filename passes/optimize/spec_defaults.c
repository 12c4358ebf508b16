/* Makes the given values the defaults of their specialization constants, which stay open to any
 * pipeline. As in Vulkan, a value whose SpecId the module lacks is ignored.
 *
 * Cost: linear in the globals and the values.
 */
#include "ir/annotations.h"
#include "ir/build.h"
#include "ir/fold_lanes.h"
#include "passes/catalog.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static bool is_blank(const char *text)
{
    return !text[strspn(text, blanks)];
}

/* `word` is in lower case. The locale must have no say, so this is not strncasecmp. */
static bool spells(const char *text, const char *word)
{
    for (; *word; word++, text++) {
        if ((*text | ('a' - 'A')) != *word)
            return false;
    }
    return is_blank(text);
}

/* Hexadecimal digits may spell the sign bit of a signed number. */
static bool read_integer(const char *text, uint32_t width, bool is_signed, uint64_t *bits)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (*text < '0' || *text > '9')
        return false;
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    char *end = NULL;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, is_hex ? 16 : 10);
    uint64_t limit = ir_width_mask(is_signed && !is_hex ? width - 1 : width);
    if (negative)
        limit = is_signed ? ir_sign_bit(width) : 0;
    *bits = negative ? -magnitude : magnitude;
    return !errno && magnitude <= limit && is_blank(end);
}

static bool read_boolean(const char *text, uint64_t *bits)
{
    *bits = spells(text, "true");
    return *bits || spells(text, "false") || read_integer(text, 64, true, bits);
}

static bool read_float(const char *text, uint32_t width, uint64_t *bits)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end = NULL;
    union {
        float single;
        double wide;
        uint32_t single_bits;
        uint64_t wide_bits;
    } number;
    if (width == 32)
        number.single = strtof_l(text, &end, plain);
    else
        number.wide = strtod_l(text, &end, plain);
    freelocale(plain);
    ir_float_format read = {width == 32 ? 32 : 64, IR_ROUND_TO_EVEN, true};
    ir_real real;
    return end != text && is_blank(end) &&
           ir_real_unpack(read, width == 32 ? number.single_bits : number.wide_bits, &real) &&
           ir_real_pack((ir_float_format){width, IR_ROUND_TO_EVEN, true}, real, bits);
}

static uint64_t read_text(ir_module *module, const whittle_spec_value *value, ir_id type)
{
    const char *text = value->text + strspn(value->text, blanks);
    ir_shape shape = ir_shape_of(module, type);
    uint64_t bits = 0;
    if (!shape.kind || shape.count != 1)
        ir_fail(module, WHITTLE_UNSUPPORTED, "specialization constant %u takes no text", value->id);
    if (shape.kind == IR_LANE_BOOL) {
        IR_REQUIRE(module, read_boolean(text, &bits),
                   "specialization constant %u takes true or false, not '%.60s'", value->id, text);
    } else if (shape.kind == IR_LANE_FLOAT) {
        IR_REQUIRE(module, read_float(text, shape.width, &bits),
                   "specialization constant %u takes a finite %u-bit float, not '%.60s'", value->id,
                   shape.width, text);
    } else {
        bool is_signed = ir_def(module, type)->operands[1];
        IR_REQUIRE(module, read_integer(text, shape.width, is_signed, &bits),
                   "specialization constant %u takes %s %u-bit integer, not '%.60s'", value->id,
                   is_signed ? "a signed" : "an unsigned", shape.width, text);
    }
    return bits;
}

static void set_default(ir_module *module, ir_inst *constant, const whittle_spec_value *value)
{
    uint64_t bits = value->text ? read_text(module, value, constant->type) : value->bits;
    SpvOp op = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    uint32_t words[2];
    uint32_t count = 0;
    if (constant->op == SpvOpSpecConstant) {
        op = SpvOpSpecConstant;
        count = ir_scalar_words(module, constant->type, bits, words);
    }
    if (op != constant->op || count != constant->count ||
        memcmp(words, constant->operands, count * sizeof *words) != 0)
        ir_rewrite(module, constant, op, words, count);
}

/* A hash table of the values by SpecId. */
typedef struct value_table {
    const whittle_spec_value **slots;
    size_t size;
} value_table;

static const whittle_spec_value **slot_for(ir_module *module, value_table table, uint32_t id)
{
    size_t slot = (size_t)(ir_hash_step(0, id) >> 32) % table.size;
    for (; table.slots[slot] && table.slots[slot]->id != id; slot = (slot + 1) % table.size)
        ir_spend(module, 1);
    return &table.slots[slot];
}

static void set_spec_defaults(pass_context *context)
{
    ir_module *module = context->module;
    const whittle_specialization *given = context->options->specialization;
    if (!given || !given->value_count)
        return;
    value_table table = {.size = 2 * given->value_count};
    table.slots = ir_scratch(module, const whittle_spec_value *, table.size);
    for (size_t index = 0; index < given->value_count; index++)
        *slot_for(module, table, given->values[index].id) = &given->values[index];

    ir_for_each_global(inst, module) {
        if (inst->op < SpvOpSpecConstantTrue || inst->op > SpvOpSpecConstant)
            continue;
        const ir_inst *spec_id = ir_find_decoration(module, inst->result, SpvDecorationSpecId);
        const whittle_spec_value *value =
            spec_id ? *slot_for(module, table, ir_literal(module, spec_id, 2)) : NULL;
        if (value)
            set_default(module, inst, value);
    }
}

const pass_info pass_spec_defaults = {
    .description = {"set-spec-const-default-value",
                    "Make the given values the specialization constants' defaults", NULL},
    .run_on_module = set_spec_defaults,
};
