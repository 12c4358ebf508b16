/* The module around the functions: its resources, its preamble, and the order of its sections. */
#include "internal.h"

#include <search.h>
#include <stdlib.h>

enum {
    /* These need the whole workgroup, or a buffer that may be written. */
    COMPUTE_FEATURES = GENERATOR_SHARED | GENERATOR_ATOMICS | GENERATOR_SUBGROUPS,
    /* Shapes that place calls and returns themselves cannot keep invocations together. */
    CONVERGENT_FEATURES = GENERATOR_SHARED | GENERATOR_SUBGROUPS | GENERATOR_FRAGMENT
};

const char *const generator_form_names[] = {"memory", "ssa"};
const char *const generator_shape_names[] = {"functions", "long-function", "returning-loops",
                                             "nesting",   "call-tree",     "ubershader"};

static void bind(generator *g, gen_id variable, uint32_t binding)
{
    GEN_PUT(&g->decorations, SpvOpDecorate, variable, SpvDecorationDescriptorSet, 0);
    GEN_PUT(&g->decorations, SpvOpDecorate, variable, SpvDecorationBinding, binding);
}

static void declare_buffer(generator *g)
{
    gen_id array = GEN_GLOBAL(g, SpvOpTypeRuntimeArray, 0, g->uint_type->id);
    gen_id block = GEN_GLOBAL(g, SpvOpTypeStruct, 0, array);
    GEN_PUT(&g->decorations, SpvOpDecorate, array, SpvDecorationArrayStride, sizeof(uint32_t));
    GEN_PUT(&g->decorations, SpvOpDecorate, block, SpvDecorationBlock);
    GEN_PUT(&g->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    if (gen_has(g, GENERATOR_FRAGMENT))
        GEN_PUT(&g->decorations, SpvOpMemberDecorate, block, 0, SpvDecorationNonWritable);
    g->buffer = gen_global_variable(g, block, SpvStorageClassStorageBuffer, 0);
    bind(g, g->buffer, 0);
}

static void declare_fragment_resources(generator *g)
{
    g->invocation = gen_global_variable(g, g->uint_type->id, SpvStorageClassPrivate, 0);
    const gen_type *channels = gen_repeated_type(g, GEN_ARRAY, g->uint_type, 4);
    g->pixel = gen_global_variable(g, channels->id, SpvStorageClassPrivate,
                                   gen_integer_constant(g, channels, 1));
    const gen_type *color = gen_repeated_type(g, GEN_VECTOR, g->uint_type, 4);
    g->color = gen_global_variable(g, color->id, SpvStorageClassOutput, 0);
    GEN_PUT(&g->decorations, SpvOpDecorate, g->color, SpvDecorationLocation, 0);

    gen_id image = GEN_GLOBAL(g, SpvOpTypeImage, 0, g->float_type->id, SpvDim2D, 0, 0, 0, 1,
                              SpvImageFormatUnknown);
    g->texture_type = GEN_GLOBAL(g, SpvOpTypeSampledImage, 0, image);
    g->texture = gen_global_variable(g, g->texture_type, SpvStorageClassUniformConstant, 0);
    bind(g, g->texture, 1);
}

static void declare_compute_resources(generator *g)
{
    g->invocation = gen_global_variable(g, g->uint_type->id, SpvStorageClassInput, 0);
    GEN_PUT(&g->decorations, SpvOpDecorate, g->invocation, SpvDecorationBuiltIn,
            SpvBuiltInLocalInvocationIndex);
    g->invocation_count = gen_uint(g, GEN_INVOCATIONS);
    if (gen_has(g, GENERATOR_SPECIALIZATION) && gen_chance(g, 40)) {
        g->invocation_count =
            gen_spec_bounded(g, GEN_SPEC_INVOCATIONS, GEN_INVOCATIONS / 2, GEN_INVOCATIONS);
        gen_id triple = gen_repeated_type(g, GEN_VECTOR, g->uint_type, 3)->id;
        gen_id one = gen_uint(g, 1);
        gen_id size =
            GEN_GLOBAL(g, SpvOpSpecConstantComposite, triple, g->invocation_count, one, one);
        GEN_PUT(&g->decorations, SpvOpDecorate, size, SpvDecorationBuiltIn,
                SpvBuiltInWorkgroupSize);
    }
    if (gen_has(g, GENERATOR_SHARED)) {
        gen_id array = GEN_GLOBAL(g, SpvOpTypeArray, 0, g->uint_type->id, g->invocation_count);
        g->shared = gen_global_variable(g, array, SpvStorageClassWorkgroup, 0);
    }
}

static void declare_globals(generator *g)
{
    g->glsl = gen_new_id(g);
    g->file = gen_has(g, GENERATOR_LINES) ? gen_new_id(g) : 0;
    g->void_type = gen_scalar_type(g, GEN_VOID, 0, false);
    g->bool_type = gen_scalar_type(g, GEN_BOOL, 0, false);
    g->uint_type = gen_scalar_type(g, GEN_INT, 32, false);
    g->int_type = gen_scalar_type(g, GEN_INT, 32, true);
    g->float_type = gen_scalar_type(g, GEN_FLOAT, 32, false);
    declare_buffer(g);
    if (gen_has(g, GENERATOR_FRAGMENT))
        declare_fragment_resources(g);
    else
        declare_compute_resources(g);

    for (uint32_t i = 0; i < GEN_PRIVATES; i++) {
        const gen_type *type = i == 0 ? g->uint_type : gen_random_type(g);
        gen_id initializer = gen_random_constant(g, type, GEN_STORED_FLOAT_BITS);
        gen_id variable = gen_global_variable(g, type->id, SpvStorageClassPrivate, initializer);
        g->privates[i] = (gen_variable){type, variable, SpvStorageClassPrivate, true};
    }
    const gen_type *unused = gen_repeated_type(g, GEN_ARRAY, g->uint_type, 2);
    gen_name(g, gen_integer_constant(g, unused, 0xdead), "unused");
}

static void put_capabilities(const generator *g, gen_words *out)
{
    static const struct {
        uint32_t features;
        SpvCapability capability;
    } needs[] = {
        {0, SpvCapabilityShader},
        {GENERATOR_WIDTHS, SpvCapabilityInt8},
        {GENERATOR_WIDTHS, SpvCapabilityInt16},
        {GENERATOR_WIDTHS, SpvCapabilityInt64},
        {GENERATOR_WIDTHS, SpvCapabilityFloat16},
        {GENERATOR_WIDTHS, SpvCapabilityFloat64},
        {GENERATOR_SUBGROUPS, SpvCapabilityGroupNonUniformArithmetic},
        {GENERATOR_SUBGROUPS, SpvCapabilityGroupNonUniformBallot},
        {GENERATOR_FRAGMENT, SpvCapabilityDerivativeControl},
    };
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
        if (gen_has(g, needs[i].features))
            GEN_PUT(out, SpvOpCapability, needs[i].capability);
    }
}

static void put_preamble(const generator *g, gen_words *out)
{
    uint32_t version = gen_has(g, GENERATOR_SPIRV_1_5) ? 0x10500 : 0x10300;
    gen_append(out, GEN_LIST(SpvMagicNumber, version, 0, g->bound, 0));
    put_capabilities(g, out);
    size_t start = out->count;
    GEN_PUT(out, SpvOpExtInstImport, g->glsl);
    gen_extend_text(out, start, "GLSL.std.450");
    GEN_PUT(out, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);

    gen_id entry = g->function.id;
    start = out->count;
    GEN_PUT(out, SpvOpEntryPoint, g->color ? SpvExecutionModelFragment : SpvExecutionModelGLCompute,
            entry);
    gen_extend_text(out, start, "main");
    gen_extend(out, start, g->interface.data, g->interface.count);
    if (g->color)
        GEN_PUT(out, SpvOpExecutionMode, entry, SpvExecutionModeOriginUpperLeft);
    else
        GEN_PUT(out, SpvOpExecutionMode, entry, SpvExecutionModeLocalSize, GEN_INVOCATIONS, 1, 1);
    if (g->file) {
        start = out->count;
        GEN_PUT(out, SpvOpString, g->file);
        gen_extend_text(out, start, "generated.glsl");
    }
}

static void move_words(gen_words *out, gen_words *section)
{
    gen_append(out, section->data, section->count);
    free(section->data);
}

generator_program generator_generate(const generator_options *options)
{
    generator g = {.options = *options, .random = options->seed, .bound = 1};
    if (options->shape != GENERATOR_FUNCTIONS)
        g.options.features &= ~(uint32_t)CONVERGENT_FEATURES;
    if (gen_has(&g, GENERATOR_FRAGMENT))
        g.options.features &= ~(uint32_t)COMPUTE_FEATURES;
    declare_globals(&g);
    gen_write_functions(&g);

    gen_words out = {0};
    put_preamble(&g, &out);
    move_words(&out, &g.names);
    move_words(&out, &g.decorations);
    move_words(&out, &g.globals);
    /* glslang puts callers first; most other compilers put them last. */
    for (size_t i = 0; i < g.function_count; i++)
        move_words(&out, &g.functions[gen_in_ssa(&g) ? i : g.function_count - 1 - i].words);
    free(g.functions);
    free(g.interface.data);
    free(g.variables.data);
    free(g.body.data);
    tdestroy(g.interned, free);

    g.program.words = out.data;
    g.program.word_count = out.count;
    return g.program;
}

generator_options generator_varied(uint64_t seed, generator_form form)
{
    /* Leaving features out makes the others meet more often. */
    uint64_t state = ~seed;
    uint32_t features = generator_random(&state) & GENERATOR_ALL_FEATURES;
    if (generator_random(&state) % 3 != 0)
        features &= ~(uint32_t)GENERATOR_FRAGMENT;
    if (generator_random(&state) % 2 != 0)
        features &= ~(uint32_t)(COMPUTE_FEATURES | GENERATOR_DEAD_BLOCKS);
    unsigned count = 1 + generator_random(&state) % 2;
    return (generator_options){.seed = seed, .form = form, .features = features, .count = count};
}

generator_options generator_early_returns(uint64_t seed, generator_form form, size_t bytes)
{
    return (generator_options){.seed = seed, .form = form, .bytes = bytes};
}
