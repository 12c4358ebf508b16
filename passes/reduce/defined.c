/* --keep-defined: refuses edits that could add undefined behaviour.
 *
 * A hazard is a loop, an index, a divisor or another operand with a limited domain, a barrier, or
 * a read of shared memory. The input is taken to be free of undefined behaviour. It stays so while
 * everything that its remaining hazards depend on is as it was: values, the stores that those are
 * loaded from, and the branches that decide whether any of these runs.
 *
 * So each such fact has a fingerprint. One walk back from the hazards records them, and a second,
 * after the edits, must find the same. What only a removed hazard needed is free from then on.
 *
 * Cost: linear in the module.
 */
#include "passes/reduce/finder.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef enum fact_kind {
    VALUE,    /* of an id */
    RANGE,    /* the same, but for what a mask hides */
    HAZARD,   /* an instruction's operands that have a limited domain */
    CONTROL,  /* of a label: which branches decide whether the block runs */
    DECISION, /* of a label: where its terminator goes */
    CONTENT,  /* of a variable or pointer parameter: what is written to it */
    WRITTEN,  /* the same, but only where and when */
    INVOKED,  /* of a function: its calls */
    RESULT,   /* of a function: what it returns */
    FACT_KIND_COUNT
} fact_kind;

typedef struct fact {
    fact_kind kind;
    ir_id id;
} fact;

typedef struct link {
    ir_inst *inst;
    struct link *next;
} link;

typedef struct reduce_hazards {
    ir_module *module;
    ir_map *prints[FACT_KIND_COUNT]; /* of the facts that are needed; never 0 */
    ir_map *exit_before;             /* by label: the last block that can jump past it */
    ir_map *output_writes;           /* by variable: a print of where it is written */
    link **users; /* by id: a function's calls, or a variable's writers. 0 is all other memory */
    uint32_t barrier_count;
    IR_VECTOR(fact) pending;
    const struct reduce_hazards *before; /* in the second walk */
} reduce_hazards;

/* ---- What depends on what ---- */

static bool is_pointer(ir_module *module, const ir_inst *def)
{
    return def->type && def->op != SpvOpFunction && ir_pointee(module, def->type);
}

static ir_id memory_of(ir_module *module, ir_id pointer)
{
    const ir_inst *base = ir_pointer_base(module, pointer);
    bool is_named = base->op == SpvOpVariable || base->op == SpvOpFunctionParameter;
    return is_named && ir_value_kind_of(module, base->type) == IR_VALUE_POINTER ? base->result : 0;
}

static void add_user(reduce_hazards *walk, ir_id id, ir_inst *inst)
{
    link *user = ir_scratch(walk->module, link, 1);
    *user = (link){inst, walk->users[id]};
    walk->users[id] = user;
}

static void index_users(reduce_hazards *walk, ir_inst *inst)
{
    ir_module *module = walk->module;
    walk->barrier_count += inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier;
    if (inst->op == SpvOpFunctionCall)
        add_user(walk, ir_arg(module, inst, 0), inst);
    if (inst->op == SpvOpLoad || ir_effect_of(module, inst) != IR_EFFECT_UNKNOWN ||
        ir_is_debug(module, inst))
        return;
    ir_for_each_id_operand(index, inst) {
        if (is_pointer(module, ir_arg_def(module, inst, index)))
            add_user(walk, memory_of(module, ir_arg(module, inst, index)), inst);
    }
}

/* The place that a break, a continue or a return skips to; 0 for any other block. */
static uint32_t skips_to(const ir_block *block)
{
    const ir_block *construct = block->merge && !ir_is_loop_header(block) ? block : block->header;
    uint32_t farthest = !block->succ_count && block->header ? UINT32_MAX : 0;
    for (uint32_t index = 0; index < block->succ_count; index++) {
        const ir_block *succ = block->succs[index];
        bool is_plain_end = construct && succ == construct->merge && !ir_is_loop_header(construct) &&
                            (construct == block || block->succ_count == 1);
        if ((succ->is_merge || succ->is_continue) && !is_plain_end && succ->order > farthest)
            farthest = succ->order;
    }
    return farthest;
}

static void index_function(reduce_hazards *walk, ir_function *function)
{
    ir_blocks exits = {0};
    ir_analyze(function, IR_CONSTRUCTS);
    ir_for_each_in_order(block, function) {
        if (!block->reachable)
            continue;
        while (exits.count && skips_to(exits.items[exits.count - 1]) <= block->order)
            exits.count--;
        if (exits.count)
            ir_map_set(walk->exit_before, ir_block_id(block),
                       ir_block_id(exits.items[exits.count - 1]));
        if (skips_to(block))
            ir_push(walk->module, &exits, block);
        ir_for_each_inst(inst, block)
            index_users(walk, inst);
    }
}

/* ---- Facts. Each function lists what its fact needs, and returns its print. ---- */

static void need(reduce_hazards *walk, fact_kind kind, ir_id id)
{
    if (!ir_map_get(walk->prints[kind], id))
        ir_push(walk->module, &walk->pending, (fact){kind, id});
}

static uint64_t print_of(const ir_inst *inst)
{
    uint64_t print = inst->op;
    for (uint32_t index = 0; index < inst->count; index++)
        print = ir_hash_step(print, inst->operands[index]);
    return print;
}

static uint64_t need_operands(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    ir_for_each_id_operand(index, inst) {
        const ir_inst *def = ir_arg_def(module, inst, index);
        if (def->op == SpvOpFunction)
            need(walk, RESULT, def->result);
        else if (def->op == SpvOpLabel)
            need(walk, DECISION, def->result);
        else
            need(walk, VALUE, def->result);
        if (is_pointer(module, def) && inst->op != SpvOpStore && !ir_has_trait(inst, IR_CHAIN))
            need(walk, CONTENT, memory_of(module, def->result));
    }
    return print_of(inst);
}

static uint64_t trace_value(reduce_hazards *walk, const ir_inst *def)
{
    if (def->op == SpvOpVariable)
        return 0;
    if (def->op != SpvOpFunctionParameter)
        return need_operands(walk, def);
    for (link *call = walk->users[ir_function_id(def->block->function)]; call; call = call->next)
        need(walk, VALUE, call->inst->result);
    return 0;
}

/* The constant that bounds the result whatever the other operand is, or 0. */
static ir_id mask_of(ir_module *module, const ir_inst *def)
{
    bool masks = def->op == SpvOpBitwiseAnd || def->op == SpvOpBitwiseOr || def->op == SpvOpUMod;
    return masks && ir_is_fixed_constant(ir_arg_def(module, def, 1)) ? def->operands[1] : 0;
}

static uint64_t trace_range(reduce_hazards *walk, const ir_inst *def)
{
    if (mask_of(walk->module, def))
        return ir_hash_step(def->op, def->operands[1]);
    if (def->op != SpvOpIAdd && def->op != SpvOpIMul && def->op != SpvOpBitcast) {
        need(walk, VALUE, def->result);
        return 0;
    }
    ir_for_each_id_operand(index, def)
        need(walk, RANGE, def->operands[index]);
    return print_of(def);
}

static bool has_limited_domain(uint32_t glsl_number)
{
    static const uint32_t numbers[] = {
        GLSLstd450Asin,       GLSLstd450Acos,   GLSLstd450Acosh,       GLSLstd450Atanh,
        GLSLstd450Atan2,      GLSLstd450Pow,    GLSLstd450Log,         GLSLstd450Log2,
        GLSLstd450Sqrt,       GLSLstd450Ldexp,  GLSLstd450InverseSqrt, GLSLstd450MatrixInverse,
        GLSLstd450FClamp,     GLSLstd450UClamp, GLSLstd450SClamp,      GLSLstd450NClamp,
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
        return ir_ext_set(module, inst) == IR_SET_GLSL && has_limited_domain(inst->operands[1]) ? ~3U : 0;
    }
}

static uint64_t trace_control(reduce_hazards *walk, const ir_block *block)
{
    ir_id header = block->header ? ir_block_id(block->header) : 0;
    ir_id exit = ir_map_get(walk->exit_before, ir_block_id(block));
    if (header)
        need(walk, DECISION, header);
    if (exit)
        need(walk, DECISION, exit);
    const ir_block *entry = ir_entry_block(block->function);
    if (block != entry)
        need(walk, CONTROL, ir_block_id(entry));
    for (link *call = walk->users[ir_function_id(block->function)]; call && block == entry;
         call = call->next)
        need(walk, CONTROL, ir_block_id(call->inst->block));
    return ir_hash_step(ir_hash_step(block->reachable, header), exit);
}

static uint64_t trace_decision(reduce_hazards *walk, const ir_block *block)
{
    const ir_inst *terminator = ir_terminator(block);
    need(walk, CONTROL, ir_block_id(block));
    if (terminator->op != SpvOpBranch && terminator->count)
        need(walk, VALUE, terminator->operands[0]);
    return print_of(terminator);
}

static uint64_t trace_writers(reduce_hazards *walk, fact_kind kind, ir_id memory)
{
    ir_module *module = walk->module;
    const ir_inst *def = ir_find_def(module, memory);
    uint64_t print = kind == WRITTEN ? walk->barrier_count : 0;
    if (def && def->op == SpvOpFunctionParameter)
        need(walk, VALUE, memory); /* which needs the callers' variables */
    else if (def)
        print += print_of(def); /* its initializer */
    for (link *writer = walk->users[memory]; writer; writer = writer->next) {
        ir_inst *inst = writer->inst;
        print += kind == CONTENT ? need_operands(walk, inst) : ir_hash_step(0, inst->operands[0]);
        need(walk, CONTROL, ir_block_id(inst->block));
        if (!def || !def->block)
            need(walk, INVOKED, ir_function_id(inst->block->function));
        if (inst->op != SpvOpFunctionCall)
            continue;
        ir_for_each_inst(parameter, &ir_arg_function(module, inst, 0)->head) {
            if (is_pointer(module, parameter))
                need(walk, kind, parameter->result);
        }
    }
    return print;
}

static uint64_t trace_function(reduce_hazards *walk, fact_kind kind, ir_function *function)
{
    uint64_t print = 0;
    if (kind == INVOKED) {
        for (link *call = walk->users[ir_function_id(function)]; call; call = call->next) {
            print += ir_hash_step(0, call->inst->result);
            need(walk, INVOKED, ir_function_id(call->inst->block->function));
        }
        return print;
    }
    ir_for_each_block(block, function) {
        if (block->reachable && ir_terminator(block)->op == SpvOpReturnValue) {
            print += ir_hash_step(0, ir_block_id(block));
            need(walk, DECISION, ir_block_id(block));
        }
    }
    return print;
}

static uint64_t trace(reduce_hazards *walk, fact wanted)
{
    if (wanted.kind == CONTENT || wanted.kind == WRITTEN)
        return trace_writers(walk, wanted.kind, wanted.id);
    const ir_inst *def = ir_def(walk->module, wanted.id);
    switch (wanted.kind) {
    case RANGE:
        return trace_range(walk, def);
    case CONTROL:
        return trace_control(walk, def->block);
    case DECISION:
        return trace_decision(walk, def->block);
    case INVOKED:
    case RESULT:
        return trace_function(walk, wanted.kind, def->block->function);
    default:
        return trace_value(walk, def);
    }
}

/* ---- The walks ---- */

static uint32_t shorten(uint64_t print)
{
    return (uint32_t)(print >> 32 ^ print) | 1;
}

static _Noreturn void refuse(ir_module *module, ir_id id)
{
    ir_fail(module, WHITTLE_UNSUPPORTED, "a change to %%%u could add undefined behaviour", id);
}

static void settle(reduce_hazards *walk, fact known, uint32_t print)
{
    ir_map_set(walk->prints[known.kind], known.id, print);
    if (walk->before && ir_map_get(walk->before->prints[known.kind], known.id) != print)
        refuse(walk->module, known.id);
}

static void need_risky_operands(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    uint32_t risky = risky_operands(module, inst);
    uint64_t print = 0;
    ir_for_each_id_operand(index, inst) {
        if (!(risky >> (index < 31 ? index : 31) & 1))
            continue;
        const ir_inst *def = ir_arg_def(module, inst, index);
        print = ir_hash_step(print, def->result);
        need(walk, RANGE, def->result);
        if (def->block && !mask_of(module, def))
            need(walk, CONTROL, ir_block_id(inst->block));
    }
    if (risky && inst->result)
        settle(walk, (fact){HAZARD, inst->result}, shorten(print));
}

static void need_hazards_of(reduce_hazards *walk, const ir_inst *inst)
{
    ir_module *module = walk->module;
    need_risky_operands(walk, inst);
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpUnreachable)
        need(walk, CONTROL, ir_block_id(inst->block));
    if (!ir_operand_is_id(inst, 0) || !is_pointer(module, ir_arg_def(module, inst, 0)))
        return;
    const ir_inst *pointer = ir_arg_def(module, inst, 0);
    ir_id memory = memory_of(module, pointer->result);
    if (!memory) {
        need(walk, VALUE, pointer->result);
        need(walk, CONTROL, ir_block_id(inst->block));
    } else if (inst->op != SpvOpStore && !ir_has_trait(inst, IR_CHAIN) &&
               ir_storage_class(module, pointer->type) == SpvStorageClassWorkgroup) {
        need(walk, WRITTEN, memory);
    }
}

static void need_hazards_in(reduce_hazards *walk, ir_function *function)
{
    ir_for_each_block(block, function) {
        if (!block->reachable)
            continue;
        for (uint32_t index = 0; index < block->succ_count; index++) {
            if (block->succs[index]->order <= block->order)
                need(walk, DECISION, ir_block_id(block));
        }
        ir_for_each_inst(inst, block)
            need_hazards_of(walk, inst);
    }
}

/* An output is sure to be written as before only by the same stores, outside all constructs. */
static void note_output_writes(reduce_hazards *walk, ir_id variable)
{
    uint64_t print = 0;
    for (link *writer = walk->users[variable]; writer; writer = writer->next) {
        const ir_block *block = writer->inst->block;
        uint32_t doubt = walk->before && (block->header || walk->users[ir_function_id(block->function)] ||
                          ir_map_get(walk->exit_before, ir_block_id(block)));
        print += ir_hash_step(doubt, writer->inst->operands[0]);
    }
    ir_map_set(walk->output_writes, variable, shorten(print));
}

static reduce_hazards *walk_hazards(ir_module *module, const reduce_hazards *before)
{
    reduce_hazards *walk = ir_scratch(module, reduce_hazards, 1);
    *walk = (reduce_hazards){
        .module = module,
        .exit_before = ir_map_new(module),
        .output_writes = ir_map_new(module),
        .users = ir_scratch(module, link *, module->bound),
        .before = before,
    };
    for (fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++)
        walk->prints[kind] = ir_map_new(module);
    ir_functions live = ir_live_functions(module);
    for (uint32_t index = 0; index < live.count; index++)
        index_function(walk, live.items[index]);
    for (uint32_t index = 0; index < live.count; index++)
        need_hazards_in(walk, live.items[index]);
    while (walk->pending.count) {
        fact next = ir_pop(&walk->pending);
        if (!ir_map_get(walk->prints[next.kind], next.id))
            settle(walk, next, shorten(trace(walk, next)));
    }
    ir_for_each_global(inst, module) {
        if (inst->op == SpvOpVariable && inst->operands[0] == SpvStorageClassOutput)
            note_output_writes(walk, inst->result);
    }
    return walk;
}

void reduce_record_hazards(reduce_context *context)
{
    context->hazards = walk_hazards(context->module, NULL);
}

void reduce_check_hazards(reduce_context *context)
{
    context->hazards = walk_hazards(context->module, context->hazards);
}

bool reduce_is_fragile(reduce_context *context, const ir_inst *inst)
{
    const reduce_hazards *hazards = context->hazards;
    if (!hazards)
        return false;
    if (inst->op == SpvOpStore)
        return ir_map_get(hazards->prints[CONTENT], memory_of(context->module, inst->operands[0]));
    return inst->result && (ir_map_get(hazards->prints[VALUE], inst->result) ||
                            ir_map_get(hazards->prints[RANGE], inst->result));
}

bool reduce_lost_write(reduce_context *context, ir_id variable)
{
    const reduce_hazards *after = context->hazards;
    return ir_map_get(after->output_writes, variable) !=
           ir_map_get(after->before->output_writes, variable);
}
