/* The walk through the grammar, for instructions that are not plain.
 *
 * Outside the grammar, ids cannot be told from literals, and no edit would be safe. So an unknown
 * opcode or enumerant fails the whole module as unsupported.
 */
#include "ir/decode.h"

#include <string.h>

typedef struct decoder {
    ir_module *module;
    uint32_t op;
    const uint32_t *operands;
    uint32_t count, at;
    uint32_t *is_id;
} decoder;

/* Its recursion is as deep as the grammar, not as the input. */
static void decode_list(decoder *state, uint32_t list);

IR_HOT const ir_set_info *ir_find_set(const char *name)
{
    for (const ir_set_info *set = ir_sets; set->kind != IR_SET_NONE; set++) {
        size_t length = strlen(set->name);
        if (strncmp(name, set->name, length + (set->name[length - 1] != '.')) == 0)
            return set;
    }
    return NULL;
}

static uint32_t take_word(decoder *state)
{
    IR_REQUIRE(state->module, state->at < state->count, "%s lacks an operand",
               ir_op_name(state->op));
    return state->operands[state->at++];
}

static void take_id(decoder *state)
{
    uint32_t at = state->at;
    take_word(state);
    state->is_id[at / 32] |= 1U << (at % 32);
}

static void take_string(decoder *state)
{
    /* Padding is zeros, so only the last word's last byte is. */
    bool more = true;
    while (more)
        more = take_word(state) >> 24 != 0;
}

// NOLINTBEGIN(misc-no-recursion)
IR_HOT static void take_parameters(decoder *state, const ir_enum *choices, uint32_t value)
{
    const ir_enumerant *first = &ir_enumerants[choices->first];
    uint32_t count = choices->count;
    if (value < count && first[value].value == value) {
        first += value;
        count = 1;
    }
    while (count > 1) {
        uint32_t half = count / 2;
        first += first[half].value <= value ? half : 0;
        count -= half;
    }
    if (count == 0 || first->value != value)
        ir_fail(state->module, WHITTLE_UNSUPPORTED, "%s has the unknown enumerant %u",
                ir_op_name(state->op), value);
    if (first->parameters)
        decode_list(state, first->parameters);
}

static void take_enumerant(decoder *state, const ir_enum *choices)
{
    uint32_t value = take_word(state);
    if (value < 64 && (choices->bare >> value) & 1)
        return;
    if (!choices->is_mask) {
        take_parameters(state, choices, value);
        return;
    }
    for (; value; value &= value - 1)
        take_parameters(state, choices, value & -value);
}

static void take_case(decoder *state)
{
    ir_module *module = state->module;
    ir_id selector = state->operands[0];
    ir_id type = ir_type_of(module, selector < module->bound ? ir_resolve(module, selector) : 0);
    take_word(state);
    if (type && (type == module->wide_types[0] || type == module->wide_types[1]))
        take_word(state);
    take_id(state);
}

static void take_embedded_op(decoder *state)
{
    uint32_t op = take_word(state);
    if (op >= IR_OP_LIMIT || !(ir_ops[op].traits & IR_HAS_TYPE) ||
        (ir_ops[op].traits & (IR_CONSTANT | IR_EXTENDED)))
        ir_fail(state->module, WHITTLE_UNSUPPORTED, "OpSpecConstantOp has the opcode %u", op);
    decode_list(state, ir_syntax[op].operands);
}

static void take_extended_inst(decoder *state)
{
    ir_module *module = state->module;
    uint32_t number = take_word(state);
    const ir_inst *import = ir_def(module, state->operands[0]);
    IR_REQUIRE(module, import->op == SpvOpExtInstImport, "%%%u is no instruction set",
               state->operands[0]);
    const ir_set_info *set = ir_find_set(ir_string(module, import, 0));
    if (set && set->instructions.count) {
        take_parameters(state, &set->instructions, number);
        return;
    }
    while (state->at < state->count)
        take_id(state);
}

static void take_operand(decoder *state, uint32_t kind)
{
    switch (kind) {
    case IR_ID:
        take_id(state);
        break;
    case IR_WORD:
        take_word(state);
        break;
    case IR_STRING:
        take_string(state);
        break;
    case IR_NUMBER:
        take_word(state);
        state->at = state->count;
        break;
    case IR_ID_ID:
        take_id(state);
        take_id(state);
        break;
    case IR_ID_WORD:
        take_id(state);
        take_word(state);
        break;
    case IR_CASE:
        take_case(state);
        break;
    case IR_EMBEDDED_OP:
        take_embedded_op(state);
        break;
    case IR_EXT_NUMBER:
        take_extended_inst(state);
        break;
    default:
        take_enumerant(state, &ir_enums[kind - IR_FIRST_ENUM]);
    }
}

IR_HOT static void decode_list(decoder *state, uint32_t list)
{
    for (const uint16_t *operand = &ir_operand_lists[list]; *operand != IR_END; operand++) {
        if (state->at == state->count && (*operand & (IR_OPTIONAL | IR_REPEATED)))
            continue;
        do
            take_operand(state, *operand & IR_KIND_MASK);
        while ((*operand & IR_REPEATED) && state->at < state->count);
    }
}
// NOLINTEND(misc-no-recursion)

IR_HOT void ir_decode(ir_module *module, uint32_t op, const uint32_t *operands, uint32_t count,
                      uint32_t *is_id)
{
    if (!(ir_ops[op].traits & IR_KNOWN))
        ir_fail(module, WHITTLE_UNSUPPORTED, "the opcode %u is unknown", op);
    decoder state = {.module = module, .op = op, .operands = operands, .count = count};
    state.is_id = is_id;
    decode_list(&state, ir_syntax[op].operands);
    IR_REQUIRE(module, state.at == count, "%s has too many operands", ir_op_name(op));
}

IR_HOT void ir_classify_by_grammar(ir_module *module, ir_inst *inst)
{
    uint32_t count = inst->count;
    inst->id_mask = 0;
    if (count <= IR_MASK_OPERANDS) {
        ir_decode(module, inst->op, inst->operands, count, &inst->id_mask);
        return;
    }
    uint32_t bitmap_words = (count + 31) / 32;
    uint32_t *words = ir_new(module, uint32_t, count + bitmap_words);
    memcpy(words, inst->operands, count * sizeof *words);
    memset(words + count, 0, bitmap_words * sizeof *words);
    inst->operands = words;
    inst->flags |= IR_INST_OWNS_WORDS;
    ir_decode(module, inst->op, words, count, words + count);
}

IR_HOT const char *ir_string(ir_module *module, const ir_inst *inst, uint32_t index)
{
    IR_REQUIRE(module,
               index < inst->count &&
                   memchr(inst->operands + index, 0, (inst->count - index) * sizeof(uint32_t)),
               "%s has a string without an end", ir_op_name(inst->op));
    return (const char *)(inst->operands + index);
}
