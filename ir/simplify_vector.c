/* Rules for the instructions that only move a vector's lanes about.
 *
 * Each lane is traced back to where it was computed, and the vector is then built from there in
 * one instruction, so that the steps in between can die:
 *
 *     %x = OpCompositeExtract %float %a 0
 *     %y = OpCompositeExtract %float %b 1
 *     %v = OpCompositeConstruct %v2float %x %y         %v = OpVectorShuffle %v2float %a %b 0 5
 *
 * The form depends on the lanes' origins alone, so a second look changes nothing.
 */
#include "ir/simplify_rules.h"

#include "ir/build.h"

enum {
    MAX_TRACE_STEPS = 32,
    MAX_LOOK_AHEAD = 8
};

/* A lane of a vector, a scalar, or both. It is undefined if it is neither. */
typedef struct lane {
    const ir_inst *vector, *scalar;
    uint32_t index;
} lane;

static inline uint32_t length_of(ir_module *module, const ir_inst *value)
{
    const ir_inst *type = ir_find_def(module, value->type);
    return type && type->op == SpvOpTypeVector ? type->operands[1] : 1;
}

/* Where lane `index` of a construct, shuffle or insert comes from. False for anything else. */
static inline bool step_back(ir_module *module, const ir_inst *vector, uint32_t index, lane *origin)
{
    if (vector->op == SpvOpCompositeInsert && vector->count == 3) {
        *origin = vector->operands[2] == index
                      ? (lane){.scalar = ir_arg_def(module, vector, 0)}
                      : (lane){.vector = ir_arg_def(module, vector, 1), .index = index};
        return true;
    }
    uint32_t parts = vector->count;
    if (vector->op == SpvOpVectorShuffle && index < vector->count - 2U) {
        index = vector->operands[2 + index];
        parts = 2;
    } else if (vector->op != SpvOpCompositeConstruct || parts > IR_MAX_LANES) {
        return false;
    }
    for (uint32_t at = 0; at < parts; at++) {
        const ir_inst *part = ir_arg_def(module, vector, at);
        uint32_t length = length_of(module, part);
        if (index < length) {
            *origin = length == 1 ? (lane){.scalar = part} : (lane){.vector = part, .index = index};
            return true;
        }
        index -= length;
    }
    *origin = (lane){0};
    return true;
}

/* The earliest vector that holds the lane, and the earliest scalar that is known to equal it. */
static lane trace(ir_module *module, lane at)
{
    for (uint32_t step = 0; step < MAX_TRACE_STEPS; step++) {
        const ir_inst *def = at.vector ? at.vector : at.scalar;
        lane origin;
        if (!def || def->op == SpvOpUndef)
            return (lane){0};
        if (at.vector) {
            if (!step_back(module, def, at.index, &origin))
                break;
            origin.scalar = origin.vector ? at.scalar : origin.scalar;
        } else {
            if (def->op != SpvOpCompositeExtract || def->count != 2)
                break;
            origin = (lane){ir_arg_def(module, def, 0), def, def->operands[1]};
            uint32_t length = length_of(module, origin.vector);
            if (length == 1 || origin.index >= length)
                break;
        }
        at = origin;
    }
    return at;
}

static bool is_undefined(lane at)
{
    return !at.vector && !at.scalar;
}

static bool constant_bits(ir_module *module, lane at, uint64_t *bits)
{
    ir_lanes lanes;
    if (!at.vector)
        return at.scalar && ir_scalar_bits(module, at.scalar->result, bits);
    if (at.vector->block || at.index >= IR_MAX_LANES ||
        !ir_read_lanes(module, at.vector->result, &lanes))
        return false;
    *bits = lanes.bits[at.index];
    return true;
}

typedef struct layout {
    uint32_t count;
    lane lanes[IR_MAX_LANES];
} layout;

/* The vector of the subject's type that has all lanes in place, but for `skipped`. */
static const ir_inst *whole_source(const ir_subject *subject, const layout *plan, uint32_t skipped)
{
    const ir_inst *source = NULL;
    for (uint32_t index = 0; index < plan->count; index++) {
        lane at = plan->lanes[index];
        if (index == skipped || is_undefined(at))
            continue;
        if (!at.vector || at.index != index || (source && source != at.vector))
            return NULL;
        source = at.vector;
    }
    return source && source->type == subject->inst->type ? source : NULL;
}

/* All constant lanes come from one new constant, which counts as one of the two sources. */
static ir_id as_shuffle(const ir_subject *subject, const layout *plan)
{
    ir_module *module = subject->module;
    const ir_inst *sources[2] = {0};
    uint64_t bits[IR_MAX_LANES] = {0};
    uint32_t operands[2 + IR_MAX_LANES];
    uint32_t constant_lanes = 0;
    for (uint32_t index = 0; index < plan->count; index++) {
        lane at = plan->lanes[index];
        operands[2 + index] = IR_UNDEFINED_LANE;
        if (constant_bits(module, at, &bits[index])) {
            constant_lanes |= 1U << index;
        } else if (!is_undefined(at)) {
            uint32_t side = sources[0] && sources[0] != at.vector;
            if (!at.vector || (sources[side] && sources[side] != at.vector))
                return 0;
            sources[side] = at.vector;
            operands[2 + index] = at.index + (side ? length_of(module, sources[0]) : 0);
        }
    }
    if (constant_lanes && sources[1])
        return 0;
    ir_id constant = constant_lanes ? ir_make_lanes(subject->folder, subject->inst->type, bits) : 0;
    if (!sources[0])
        return constant_lanes ? constant : ir_undef(module, subject->inst->type);
    operands[0] = sources[0]->result;
    operands[1] = constant_lanes ? constant : sources[sources[1] != NULL]->result;
    for (uint32_t index = 0; index < plan->count; index++) {
        if (constant_lanes >> index & 1)
            operands[2 + index] = length_of(module, sources[0]) + index;
    }
    return operands[1] ? ir_become_list(subject, SpvOpVectorShuffle, operands, 2 + plan->count) : 0;
}

/* How many lanes from `first` on are one whole vector, or 0. */
static uint32_t run_length(ir_module *module, const layout *plan, uint32_t first)
{
    const ir_inst *vector = plan->lanes[first].vector;
    uint32_t length = vector ? length_of(module, vector) : 0;
    if (length > plan->count - first)
        return 0;
    for (uint32_t index = 0; index < length; index++) {
        lane at = plan->lanes[first + index];
        if (at.vector != vector || at.index != index)
            return 0;
    }
    return length;
}

static bool has_scalar(lane at)
{
    return at.scalar || !at.vector || ir_is_fixed_constant(at.vector);
}

static ir_id scalar_of(const ir_subject *subject, lane at, ir_id type)
{
    if (at.vector && ir_is_fixed_constant(at.vector))
        return ir_constant_member(subject->folder, at.vector->result, at.index);
    return at.scalar ? at.scalar->result : ir_undef(subject->module, type);
}

/* False if the lanes have no such form. The answer is 0 if the subject has it already. */
static bool as_construct(const ir_subject *subject, const layout *plan, ir_id *answer)
{
    ir_module *module = subject->module;
    uint32_t firsts[IR_MAX_LANES];
    ir_id parts[IR_MAX_LANES];
    uint32_t count = 0;
    for (uint32_t index = 0; index < plan->count; count++) {
        uint32_t length = run_length(module, plan, index);
        if (!length && !has_scalar(plan->lanes[index]))
            return false;
        firsts[count] = index;
        parts[count] = length ? plan->lanes[index].vector->result : 0;
        index += length ? length : 1;
    }
    ir_id scalar_type = ir_scalar_type(module, subject->inst->type);
    for (uint32_t part = 0; part < count; part++) {
        if (!parts[part])
            parts[part] = scalar_of(subject, plan->lanes[firsts[part]], scalar_type);
        if (!parts[part])
            return false;
    }
    *answer = ir_become_list(subject, SpvOpCompositeConstruct, parts, count);
    return true;
}

static bool as_insert(const ir_subject *subject, const layout *plan, ir_id *answer)
{
    for (uint32_t index = 0; index < plan->count; index++) {
        const ir_inst *scalar = plan->lanes[index].scalar;
        const ir_inst *rest = scalar ? whole_source(subject, plan, index) : NULL;
        if (rest && !ir_is_fixed_constant(rest)) {
            *answer = ir_become(subject, SpvOpCompositeInsert, scalar->result, rest->result, index);
            return true;
        }
    }
    return false;
}

/* In a row of inserts only the last is rebuilt: a shuffle would hide the earlier scalars from it.
 */
static bool feeds_insert(const ir_subject *subject)
{
    const ir_inst *inst = subject->inst;
    if (inst->op != SpvOpCompositeInsert || !ir_is_used_once(subject, inst))
        return false;
    const ir_inst *next = inst->next;
    for (uint32_t step = 0; step < MAX_LOOK_AHEAD && next->op != SpvOpLabel; step++) {
        if (next->op == SpvOpCompositeInsert && next->count == 3 &&
            ir_arg(subject->module, next, 1) == inst->result)
            return true;
        next = next->next;
    }
    return false;
}

/* Whether a shuffle takes lanes from both of its operands, or has only one. */
static bool needs_its_operands(const ir_subject *subject, const layout *direct)
{
    bool needs_left = false;
    bool needs_right = false;
    for (uint32_t index = 0; index < direct->count; index++) {
        needs_left |= direct->lanes[index].vector == subject->left;
        needs_right |= direct->lanes[index].vector == subject->right;
    }
    return needs_left && needs_right;
}

static bool moves_lanes(const ir_inst *def)
{
    return (def->op >= SpvOpVectorShuffle && def->op <= SpvOpCompositeInsert) ||
           def->op == SpvOpUndef;
}

/* Most instructions put computed values together, and this tells so without tracing. */
static bool has_only_computed_parts(ir_module *module, const ir_inst *inst)
{
    ir_for_each_id_operand(index, inst) {
        if (moves_lanes(ir_arg_def(module, inst, index)))
            return false;
    }
    return inst->op != SpvOpVectorShuffle;
}

/* The lanes that `only` supplies, or all if it is NULL, traced. False if none moves. */
static bool trace_lanes(ir_module *module, const layout *direct, const ir_inst *only, layout *plan)
{
    bool moved = false;
    *plan = *direct;
    for (uint32_t index = 0; index < plan->count; index++) {
        lane at = direct->lanes[index];
        if ((only && at.vector != only) || is_undefined(at) ||
            !moves_lanes(at.vector ? at.vector : at.scalar))
            continue;
        plan->lanes[index] = trace(module, at);
        moved |= plan->lanes[index].vector != at.vector || plan->lanes[index].scalar != at.scalar;
    }
    return moved;
}

/* Where the lanes have three origins or more, one operand may still be skipped. */
static ir_id skip_one_operand(const ir_subject *subject, const layout *direct)
{
    const ir_inst *operands[2] = {subject->left, subject->right};
    ir_id answer = 0;
    for (uint32_t side = 0; side < 2 && !answer; side++) {
        layout plan;
        if (trace_lanes(subject->module, direct, operands[side], &plan))
            answer = as_shuffle(subject, &plan);
    }
    if (!answer && subject->inst->op == SpvOpVectorShuffle && !needs_its_operands(subject, direct))
        answer = as_shuffle(subject, direct);
    return answer;
}

ir_id ir_simplify_vector(const ir_subject *subject)
{
    ir_module *module = subject->module;
    const ir_inst *inst = subject->inst;
    if (has_only_computed_parts(module, inst))
        return 0;
    layout direct = {.count = length_of(module, inst)};
    if (direct.count < 2 || direct.count > IR_MAX_LANES || feeds_insert(subject))
        return 0;
    for (uint32_t index = 0; index < direct.count; index++) {
        if (!step_back(module, inst, index, &direct.lanes[index]))
            return 0;
    }
    layout plan;
    bool moved = trace_lanes(module, &direct, NULL, &plan);
    const ir_inst *whole = whole_source(subject, &plan, IR_UNDEFINED_LANE);
    if (whole)
        return whole->result;
    if (!moved && (inst->op != SpvOpVectorShuffle || needs_its_operands(subject, &direct)))
        return 0;
    ir_id answer = as_shuffle(subject, &plan);
    if (answer || as_insert(subject, &plan, &answer) || as_construct(subject, &plan, &answer))
        return answer;
    return skip_one_operand(subject, &direct);
}

ir_id ir_simplify_lane(const ir_subject *subject)
{
    const ir_inst *inst = subject->inst;
    lane at = trace(subject->module, (lane){.vector = subject->left, .index = inst->operands[1]});
    if (has_scalar(at))
        return scalar_of(subject, at, inst->type);
    return ir_become(subject, SpvOpCompositeExtract, at.vector->result, at.index);
}
