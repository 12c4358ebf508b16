/* The target for the fuzzer's log: it is read, written back, and replayed on a fixed module. */
#include "tests/hardening/targets/target.h"

#include "cli/support/message.h"
#include "passes/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum {
    TRANSFORMATIONS = 40
};

static const cli_module *fixed_module(void)
{
    static cli_module module;
    if (!module.words)
        module = target_generate(1);
    return &module;
}

static void make_seed(target_input *input, uint64_t seed)
{
    fuzz_variant variant;
    fuzz_generate(fixed_module()->words, fixed_module()->word_count,
                  &(fuzz_options){.seed = seed, .count = TRANSFORMATIONS}, &variant);
    char *text = cli_allocated(fuzz_print_log(&variant.log));
    target_set_input(input, text, strlen(text));
    free(text);
    fuzz_variant_free(&variant);
}

static void check_round_trip(const fuzz_log *log)
{
    char message[WHITTLE_MESSAGE_SIZE];
    char *text = cli_allocated(fuzz_print_log(log));
    fuzz_log again;
    if (!fuzz_parse_log(text, strlen(text), &again, message))
        target_fail("a printed log cannot be read", message);
    if (again.count != log->count ||
        (log->count && memcmp(again.records, log->records, log->count * sizeof *log->records) != 0))
        target_fail("a printed log reads as another", text);
    fuzz_log_free(&again);
    free(text);
}

/* Any records must give a valid module. */
static void check_replay(const fuzz_log *log)
{
    fuzz_variant variant;
    char *error;
    whittle_status status = fuzz_replay(fixed_module()->words, fixed_module()->word_count,
                                        log->records, log->count, &variant);
    if (status > WHITTLE_UNCHANGED && status != WHITTLE_LIMIT)
        target_fail("a replay fails", variant.message);
    if (status == WHITTLE_CHANGED &&
        !cli_validate(&(cli_module){variant.words, variant.word_count}, NULL, &error))
        target_fail("a replay is invalid", error);
    fuzz_variant_free(&variant);
}

static bool run(const uint8_t *bytes, size_t size)
{
    char message[WHITTLE_MESSAGE_SIZE];
    fuzz_log log;
    if (!fuzz_parse_log((const char *)bytes, size, &log, message))
        return false;
    check_round_trip(&log);
    check_replay(&log);
    fuzz_log_free(&log);
    return true;
}

const hardening_target target_log = {"log", true, make_seed, target_mutate_text, run};
