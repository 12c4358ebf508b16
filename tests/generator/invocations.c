/* Statements that involve other invocations: shared memory, atomics, subgroups, derivatives and
 * textures. None depends on the order in which invocations run. */
#include "internal.h"

static gen_id relaxed_atomic(generator *g, SpvOp op, gen_id pointer, SpvScope scope, gen_id value)
{
    return GEN_OP(g, op, g->uint_type, pointer, gen_uint(g, scope),
                  gen_uint(g, SpvMemorySemanticsMaskNone), value);
}

static void atomic(generator *g)
{
    static const SpvOp commutative[] = {SpvOpAtomicIAdd, SpvOpAtomicXor, SpvOpAtomicUMax,
                                        SpvOpAtomicOr, SpvOpAtomicSMin};
    uint32_t kind = gen_below(g, sizeof commutative / sizeof *commutative);
    gen_id value = gen_read_hash(g);
    if (gen_chance(g, 50)) {
        /* All invocations meet at this word, so the old value is left unread. */
        gen_id counter = gen_buffer_pointer(g, gen_uint(g, GEN_COUNTERS_START + kind));
        relaxed_atomic(g, commutative[kind], counter, SpvScopeDevice, value);
        return;
    }
    gen_id own = gen_output_pointer(g, gen_uint(g, gen_below(g, 4)));
    gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, own));
    SpvOp op = gen_chance(g, 30) ? SpvOpAtomicExchange : commutative[kind];
    gen_observe(g, g->uint_type, relaxed_atomic(g, op, own, SpvScopeDevice, value));
    gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, own));
}

gen_id gen_shared_pointer(generator *g, gen_id index)
{
    gen_id pointer_type = gen_pointer_type(g, SpvStorageClassWorkgroup, g->uint_type->id);
    return gen_op(g, SpvOpAccessChain, pointer_type, GEN_LIST(g->shared, index));
}

static const gen_type *texel_type(generator *g)
{
    return gen_repeated_type(g, GEN_VECTOR, g->float_type, 4);
}

/* At the centres of texels, so that no rounding picks another. */
static gen_id sample(generator *g, bool implicit_level)
{
    const gen_type *pair = gen_repeated_type(g, GEN_VECTOR, g->float_type, 2);
    gen_id texel = gen_float(g, pair, 3, 0);
    texel = GEN_OP(g, SpvOpFAdd, pair, texel, gen_float_constant(g, pair, 0.5));
    gen_id position = GEN_OP(g, SpvOpFMul, pair, texel, gen_float_constant(g, pair, 0.125));
    gen_id texture = gen_op(g, SpvOpLoad, g->texture_type, GEN_LIST(g->texture));
    if (implicit_level)
        return GEN_OP(g, SpvOpImageSampleImplicitLod, texel_type(g), texture, position);
    gen_id level = gen_float_constant(g, g->float_type, gen_below(g, 3));
    return GEN_OP(g, SpvOpImageSampleExplicitLod, texel_type(g), texture, position,
                  SpvImageOperandsLodMask, level);
}

bool gen_shared_statement(generator *g)
{
    if (g->texture) {
        gen_observe(g, texel_type(g), sample(g, false));
    } else if (gen_has(g, GENERATOR_ATOMICS) && gen_chance(g, 60)) {
        atomic(g);
    } else if (g->shared) {
        gen_id own = gen_shared_pointer(g, gen_invocation(g));
        gen_mix_into(g, own, gen_read_hash(g));
    } else {
        return false;
    }
    return true;
}

static void barrier(generator *g)
{
    gen_id workgroup = gen_uint(g, SpvScopeWorkgroup);
    GEN_DO(
        g, SpvOpControlBarrier, workgroup, workgroup,
        gen_uint(g, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask));
}

/* The same load gives another value after the barriers. */
static void exchange(generator *g)
{
    gen_id invocation = gen_invocation(g);
    gen_id next = GEN_OP(g, SpvOpIAdd, g->uint_type, invocation, gen_uint(g, 1 + gen_below(g, 9)));
    gen_id own = gen_shared_pointer(g, invocation);
    gen_id neighbour =
        gen_shared_pointer(g, GEN_OP(g, SpvOpUMod, g->uint_type, next, g->invocation_count));
    for (uint32_t rounds = 1 + gen_below(g, 2); rounds > 0; rounds--) {
        gen_mix_into(g, own, gen_read_hash(g));
        barrier(g);
        gen_observe(g, g->uint_type, GEN_OP(g, SpvOpLoad, g->uint_type, neighbour));
        barrier(g);
    }
}

typedef struct group_operation {
    SpvOp op;
    SpvGroupOperation kind;
    gen_id operand;
} group_operation;

static void observe_group_operation(generator *g, bool may_end, void *context)
{
    (void)may_end;
    const group_operation *operation = context;
    const gen_type *type = g->uint_type;
    gen_id subgroup = gen_uint(g, SpvScopeSubgroup);
    gen_id operand = operation->operand;
    if (operation->op == SpvOpGroupNonUniformBroadcastFirst) {
        gen_observe(g, type, GEN_OP(g, operation->op, type, subgroup, operand));
    } else if (operation->op == SpvOpGroupNonUniformBallot) {
        const gen_type *mask = gen_repeated_type(g, GEN_VECTOR, type, 4);
        gen_id vote = GEN_OP(g, SpvOpSLessThan, g->bool_type, operand, gen_uint(g, 9));
        gen_id ballot = GEN_OP(g, operation->op, mask, subgroup, vote);
        gen_observe(g, type, GEN_OP(g, SpvOpCompositeExtract, type, ballot, 0));
    } else {
        gen_observe(g, type, GEN_OP(g, operation->op, type, subgroup, operation->kind, operand));
    }
}

/* The same instruction gives another value where fewer invocations run it. */
static void subgroup_operation(generator *g)
{
    group_operation operation = {.operand = gen_read_hash(g)};
    operation.op = GEN_PICK(g, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformUMax,
                            SpvOpGroupNonUniformBitwiseXor, SpvOpGroupNonUniformBroadcastFirst,
                            SpvOpGroupNonUniformBallot);
    operation.kind = GEN_PICK(g, SpvGroupOperationReduce, SpvGroupOperationInclusiveScan);
    observe_group_operation(g, false, &operation);
    if (gen_chance(g, 60)) {
        gen_id condition = gen_condition(g, g->bool_type, 1);
        gen_label merge = gen_if(g, condition, observe_group_operation, &operation);
        gen_place(g, &merge);
    }
}

static void observe_held(generator *g, bool may_end, void *context)
{
    (void)may_end;
    (void)context;
    gen_use_held(g);
}

/* Its only use may lie in a branch, where it must not be moved. */
static void derivative(generator *g)
{
    if (gen_chance(g, 40)) {
        g->state.held_value = gen_digest(g, texel_type(g), sample(g, true));
    } else {
        gen_id value = gen_float(g, g->float_type, GEN_STORED_FLOAT_BITS, 1);
        SpvOp op = SpvOpDPdx + gen_below(g, SpvOpFwidthCoarse - SpvOpDPdx + 1);
        g->state.held_value = gen_digest(g, g->float_type, GEN_OP(g, op, g->float_type, value));
    }
    gen_label merge = gen_if(g, gen_condition(g, g->bool_type, 1), observe_held, NULL);
    gen_place(g, &merge);
}

bool gen_convergent_statement(generator *g)
{
    if (!g->scope.uniform)
        return false;
    if (g->texture)
        derivative(g);
    else if (gen_has(g, GENERATOR_SUBGROUPS) && (!g->shared || gen_chance(g, 50)))
        subgroup_operation(g);
    else
        exchange(g);
    g->budget--;
    g->function.inlined += 2;
    return true;
}
