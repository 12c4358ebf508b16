/* Finds what instructions depend on besides their operands. Cost: linear in the module. */
#include "passes/reduce/dependence.h"

#include <spirv/unified1/GLSL.std.450.h>

bool reduce_is_pointer(ir_module *module, const ir_inst *def)
{
    return def->type && def->op != SpvOpFunction && ir_pointee(module, def->type);
}

ir_id reduce_memory_of(ir_module *module, ir_id pointer)
{
    const ir_inst *base = ir_pointer_base(module, pointer);
    bool is_named = base->op == SpvOpVariable || base->op == SpvOpFunctionParameter;
    return is_named && ir_value_kind_of(module, base->type) == IR_VALUE_POINTER ? base->result : 0;
}

/* The place that a break, a continue or a return skips to; 0 for any other block. */
static uint32_t skips_to(const ir_block *block)
{
    const ir_block *construct = block->merge && !ir_is_loop_header(block) ? block : block->header;
    uint32_t farthest = !block->succ_count && block->header ? UINT32_MAX : 0;
    for (uint32_t index = 0; index < block->succ_count; index++) {
        const ir_block *succ = block->succs[index];
        bool is_plain_end = construct && succ == construct->merge &&
                            !ir_is_loop_header(construct) &&
                            (construct == block || block->succ_count == 1);
        if ((succ->is_merge || succ->is_continue) && !is_plain_end && succ->order > farthest)
            farthest = succ->order;
    }
    return farthest;
}

static void find_exits(const reduce_dependence *found, ir_function *function)
{
    ir_blocks exits = {0};
    ir_for_each_in_order(block, function) {
        if (!block->reachable)
            continue;
        while (exits.count && skips_to(exits.items[exits.count - 1]) <= block->order)
            exits.count--;
        if (exits.count)
            ir_map_set(found->exit_before, ir_block_id(block),
                       ir_block_id(exits.items[exits.count - 1]));
        if (skips_to(block))
            ir_push(found->module, &exits, block);
    }
}

static void list_blocks(const reduce_dependence *found, ir_function *function)
{
    ir_for_each_in_order(block, function) {
        if (!block->reachable)
            continue;
        ir_id owner = block->header ? ir_block_id(block->header) : ir_function_id(function);
        ir_map_set(found->next_beside, ir_block_id(block), ir_map_get(found->first_inside, owner));
        ir_map_set(found->first_inside, owner, ir_block_id(block));
    }
}

static void add_event(const reduce_dependence *found, ir_id key, reduce_event event)
{
    event.next = found->events[key];
    found->events[key] = ir_scratch(found->module, reduce_event, 1);
    *found->events[key] = event;
}

static void add_events(const reduce_dependence *found, reduce_event event)
{
    ir_module *module = found->module;
    const ir_inst *inst = event.inst;
    if (inst->op == SpvOpLoad || ir_effect_of(module, inst) != IR_EFFECT_UNKNOWN ||
        ir_is_debug(module, inst))
        return;
    event.original = *inst;
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier)
        add_event(found, found->barriers, event);
    if (inst->op == SpvOpFunctionCall) {
        add_event(found, inst->operands[0], event);
        add_event(found, inst->result, event);
    }
    ir_for_each_id_operand(index, inst) {
        if (reduce_is_pointer(module, ir_arg_def(module, inst, index)))
            add_event(found, reduce_memory_of(module, inst->operands[index]), event);
    }
}

static uint32_t time_after(const reduce_dependence *found, const ir_inst *inst, uint32_t time)
{
    /* A function's entry is its length. */
    uint32_t inside =
        inst->op == SpvOpFunctionCall ? ir_map_get(found->latest, inst->operands[0]) : 0;
    return reduce_add_times(time, reduce_add_times(inside, 1));
}

static void time_function(const reduce_dependence *found, ir_function *function)
{
    uint32_t *starts = ir_scratch(found->module, uint32_t, function->order_count + 1);
    ir_for_each_in_order(block, function) {
        uint32_t *end = &starts[block->order + 1];
        *end = starts[block->order];
        ir_for_each_inst(inst, block)
            *end = time_after(found, inst, *end);
    }
    ir_map_set(found->latest, ir_function_id(function), starts[function->order_count]);
    uint32_t loop_end = 0;
    ir_for_each_in_order(block, function) {
        if (block->merge && ir_is_loop_header(block) && starts[block->merge->order] > loop_end)
            loop_end = starts[block->merge->order];
        uint32_t time = starts[block->order];
        ir_for_each_inst(inst, block) {
            uint32_t after = time_after(found, inst, time);
            reduce_event event = {.inst = inst,
                                  .repeats = loop_end > time,
                                  .earliest = time,
                                  .latest = after > loop_end ? after : loop_end};
            ir_map_set(found->latest, inst->result, event.latest);
            if (block->reachable)
                add_events(found, event);
            time = after;
        }
    }
}

/* Its callers have their starts. */
static void find_first_start(const reduce_dependence *found, ir_id function)
{
    uint32_t first = found->events[function] ? UINT32_MAX : 0;
    for (const reduce_event *call = found->events[function]; call; call = call->next) {
        ir_id caller = ir_function_id(call->inst->block->function);
        uint32_t start = reduce_add_times(ir_map_get(found->first_start, caller), call->earliest);
        first = start < first ? start : first;
    }
    ir_map_set(found->first_start, function, first);
}

reduce_dependence reduce_find_dependence(ir_module *module)
{
    reduce_dependence found = {
        .module = module,
        .functions = ir_live_functions(module),
        .events = ir_scratch(module, reduce_event *, module->bound),
        .barriers = module->first_function ? ir_return_type(module->first_function) : 0,
        .latest = ir_map_new(module),
        .first_start = ir_map_new(module),
        .first_inside = ir_map_new(module),
        .next_beside = ir_map_new(module),
        .exit_before = ir_map_new(module),
        .position = ir_map_new(module),
    };
    for (uint32_t at = 0; at < found.functions.count; at++) {
        ir_function *function = found.functions.items[at];
        uint32_t position = 0;
        ir_for_each_inst(inst, &function->head) {
            if (inst->op == SpvOpFunctionParameter)
                ir_map_set(found.position, inst->result, ++position);
        }
        ir_analyze(function, IR_CONSTRUCTS);
        find_exits(&found, function);
        list_blocks(&found, function);
        time_function(&found, function);
    }
    for (uint32_t at = found.functions.count; at-- > 0;)
        find_first_start(&found, ir_function_id(found.functions.items[at]));
    return found;
}

static bool has_limited_domain(uint32_t glsl_number)
{
    static const uint32_t numbers[] = {
        GLSLstd450Asin,       GLSLstd450Acos,      GLSLstd450Acosh,       GLSLstd450Atanh,
        GLSLstd450Atan2,      GLSLstd450Pow,       GLSLstd450Log,         GLSLstd450Log2,
        GLSLstd450Sqrt,       GLSLstd450Ldexp,     GLSLstd450InverseSqrt, GLSLstd450MatrixInverse,
        GLSLstd450FClamp,     GLSLstd450UClamp,    GLSLstd450SClamp,      GLSLstd450NClamp,
        GLSLstd450SmoothStep, GLSLstd450Normalize,
    };
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        if (numbers[index] == glsl_number)
            return true;
    }
    return false;
}

/* A mask of the operands with a limited domain; bit 31 stands for all from there on. */
static uint32_t risky_operands(ir_module *module, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpImageTexelPointer:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return ~1U;
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpFDiv:
    case SpvOpFRem:
    case SpvOpFMod:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpVectorExtractDynamic:
    case SpvOpImageWrite:
        return 2;
    case SpvOpSMod:
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpConvertUToPtr:
        return ~0U;
    case SpvOpVectorInsertDynamic:
    case SpvOpBitFieldInsert:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        return ~3U;
    default:
        return ir_ext_set(module, inst) == IR_SET_GLSL && has_limited_domain(inst->operands[1])
                   ? ~3U
                   : 0;
    }
}

bool reduce_is_risky_operand(ir_module *module, const ir_inst *inst, uint32_t index)
{
    return risky_operands(module, inst) >> (index < 31 ? index : 31) & 1;
}
