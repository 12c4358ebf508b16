/* The limits of docs/limits.md, from both sides, and costs in proportion below them. Every run has
 * a cap on its memory, and every test one on its processor time. */
#include "tests/hardening/shapes.h"

#include "cli/support/file.h"
#include "passes/pass.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    CPU_SECONDS = 120,
    COPIES = 100
};

static const char *const presets[] = {"default", "O", "specialize"};

static void cap_time(void)
{
    cr_assert_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}), 0);
}

TestSuite(limits, .init = cap_time);

typedef struct cost {
    whittle_passes passes;
    size_t cap, bytes, peak;
    uint64_t work;
    whittle_status status;
    char message[WHITTLE_MESSAGE_SIZE];
} cost;

static void *allocate(void *user, size_t size)
{
    cost *run = user;
    void *block = run->bytes + size <= run->cap ? malloc(size) : NULL;
    run->bytes += malloc_usable_size(block);
    run->peak = run->bytes > run->peak ? run->bytes : run->peak;
    return block;
}

static void release(void *user, void *block)
{
    ((cost *)user)->bytes -= malloc_usable_size(block);
    free(block);
}

static void run_passes(ir_module *module, void *context)
{
    cost *run = context;
    uint64_t before = module->work_left;
    pass_run_pipeline(module, &(whittle_options){.passes = &run->passes});
    run->work = before - module->work_left;
}

static cost run_capped(cli_module input, const char *passes, size_t cap)
{
    cost run = {.cap = cap};
    cr_assert(whittle_parse_passes(passes, &run.passes, NULL, 0));
    run.status =
        ir_with_module(input.words, input.word_count, &(whittle_allocator){allocate, release, &run},
                       run_passes, &run, run.message);
    cr_assert_eq(run.bytes, 0);
    return run;
}

static cost assert_within(cli_module input, const char *passes, size_t cap)
{
    cost run = run_capped(input, passes, cap);
    cr_assert_leq(run.status, WHITTLE_UNCHANGED, "%s: %s", passes, run.message);
    return run;
}

static void assert_past(cli_module input, const char *passes, size_t cap, const char *cause)
{
    cost run = run_capped(input, passes, cap);
    cr_assert_eq(run.status, WHITTLE_LIMIT, "%s: %s", whittle_status_name(run.status), run.message);
    test_assert_contains(run.message, cause);
}

/* Nothing but its preamble and long strings. */
static cli_module padded_with_sources(size_t word_count)
{
    enum {
        PIECE = 1 << 15
    };
    const uint32_t start[] = {SpvMagicNumber,
                              0x10000,
                              0,
                              1,
                              0,
                              2 << 16 | SpvOpCapability,
                              SpvCapabilityLinkage,
                              3 << 16 | SpvOpMemoryModel,
                              0,
                              SpvMemoryModelGLSL450};
    size_t at = sizeof start / sizeof *start;
    uint32_t *words = mmap(NULL, word_count * sizeof *words, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(words, MAP_FAILED);
    memcpy(words, start, sizeof start);
    memset(words + at, 'x', (word_count - at) * sizeof *words);
    while (at < word_count) {
        size_t length = word_count - at < 2 * PIECE ? word_count - at : PIECE;
        words[at] = length << 16 | SpvOpSourceExtension;
        at += length;
        words[at - 1] = 0;
    }
    return (cli_module){words, word_count};
}

Test(limits, module_size)
{
    cli_module largest = padded_with_sources(IR_MAX_MODULE_WORDS);
    assert_within(largest, "default", MIB);
    largest.word_count++;
    assert_past(largest, "O", 0, "larger than 256 MiB");
}

Test(limits, a_high_bound_alone_costs_nothing)
{
    cli_module input = shape_assemble(shape_named("early-returns"), 3);
    input.words[3] = IR_MAX_ID_BOUND;
    assert_within(input, "O", MIB);
    input.words[3]++;
    assert_past(input, "O", 0, "id bound 4194304 is above 4194303");
}

static cli_module with_id(ir_id id)
{
    cli_module input = SNIPPET(.globals = "%last = OpConstant %uint 305419896",
                               .body = "%v = OpVariable %local Function;"
                                       "if %c { OpStore %v %x; OpReturn } OpReturn");
    for (size_t at = IR_HEADER_WORDS; at < input.word_count; at++) {
        if (input.words[at] == 305419896)
            input.words[at - 1] = id;
    }
    input.words[3] = id + 1;
    return input;
}

Test(limits, sparse_ids_cost_by_the_highest)
{
    const ir_id highest = IR_MAX_ID_BOUND - 100;
    assert_within(with_id(highest), "default", (size_t)40 * highest);
    assert_within(with_id(highest), "O", (size_t)100 * highest);
    assert_past(with_id(IR_MAX_ID_BOUND - 1), "default", (size_t)40 * highest, "4194303 ids");
}

Test(limits, nesting)
{
    shape nested = *shape_named("nested-ifs");
    nested.most = 0;
    assert_within(shape_assemble(&nested, IR_MAX_NESTING), "O", 100 * MIB);
    assert_past(shape_assemble(&nested, IR_MAX_NESTING + 1), "O", 4 * MIB, "deeper than 1023");
}

Test(limits, instruction_length)
{
    const shape returns = {.parts = {.is_kernel = true,
                                     .functions =
                                         "%g = OpFunction %uint None %getter;"
                                         "<%b# = OpLabel; OpReturnValue %x;> OpFunctionEnd"}};
    const unsigned most = (IR_MAX_INST_WORDS - 3) / 2;
    cr_assert_eq(assert_within(shape_assemble(&returns, most), "default", 32 * MIB).status,
                 WHITTLE_CHANGED);
    assert_past(shape_assemble(&returns, most + 1), "default", 32 * MIB, "OpPhi would be too long");
}

/* Each value needs a phi with an operand for each break. */
Test(limits, memory)
{
    const shape *escapes = shape_named("breaks-and-escaping-values");
    assert_within(shape_assemble(escapes, 1000), "default", 24 * MIB);
    assert_past(shape_assemble(escapes, 16000), "default", 170 * MIB, "the memory limit");
}

Test(limits, work)
{
    const shape *groups = shape_named("large-group-of-many");
    assert_within(shape_assemble(groups, 400), "O", MIB);
    assert_past(shape_assemble(groups, 3000), "O", 4 * MIB, "the work limit");
}

/* Inlined in full, it would have 2^60 stores. */
Test(limits, growth)
{
    cli_module input = shape_assemble(shape_named("call-tree"), 60);
    assert_within(input, "O", 4 * MIB);
    cr_assert_leq(test_run_passes(input, "O").module.word_count, input.word_count * 3 / 2 + 4096);
}

Test(limits, steps_in_a_list)
{
    whittle_passes passes;
    char message[2000];
    cr_assert(whittle_parse_passes(snippet_repeat("lcssa,", WHITTLE_MAX_STEPS), &passes, NULL, 0));
    cr_assert_eq(passes.count, WHITTLE_MAX_STEPS);
    cr_assert_not(whittle_parse_passes(snippet_repeat("lcssa,", WHITTLE_MAX_STEPS + 1), &passes,
                                       message, sizeof message));
    test_assert_contains(message, "127");
}

Test(limits, files_of_the_tool)
{
    cr_assert_eq(truncate(test_write_text("capture/index.jsonl", ""), CLI_MAX_FILE_SIZE), 0);
    static const char *const commands[] = {"cfg", "list"};
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        cli_process tool = test_tool(commands[index], "capture/index.jsonl");
        cr_assert_eq(tool.status, CLI_FAILED);
        test_assert_contains(tool.errors, "past the limit of 1024 MiB");
    }
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    cr_assert_lt(usage.ru_maxrss, 200 << 10, "%ld KB", usage.ru_maxrss);
}

Test(limits, shapes_stay_valid)
{
    for (const shape *row = shapes; row->name; row++) {
        for (size_t index = 0; index < sizeof presets / sizeof *presets; index++)
            test_run_passes(shape_assemble(row, 5), presets[index]);
    }
}

Test(limits, eight_times_the_size_costs_about_eight_times_as_much)
{
    for (const shape *row = shapes; row->name; row++) {
        if (row->is_quadratic)
            continue;
        cli_module small = shape_assemble(row, COPIES);
        cli_module large = shape_assemble(row, 8 * COPIES);
        for (size_t index = 0; index < sizeof presets / sizeof *presets; index++) {
            cost before = assert_within(small, presets[index], 4 * MIB);
            cost after = assert_within(large, presets[index], 12 * before.peak);
            cr_expect_leq(after.work, 12 * before.work + 10 * large.word_count,
                          "%s, %s: %llu steps, then %llu", row->name, presets[index],
                          (unsigned long long)before.work, (unsigned long long)after.work);
        }
    }
}
