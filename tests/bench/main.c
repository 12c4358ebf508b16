/* whittle-bench: the options, and the choice of sections. */
#include "bench.h"

#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: whittle-bench [OPTIONS] [SECTION...]\n"
    "\n"
    "Sections (all, if none is named):\n"
    "  default      vkCreateShaderModule beside --merge-return --eliminate-dead-const\n"
    "  O            the same under O, beside -O --preserve-interface\n"
    "  ubershader   pipeline creation on lavapipe, without and with specialize\n"
    "  fuzz         the fuzzer on 40 KB modules, by the number of transformations\n"
    "  tool         every command and preset on tiny, 5 MB and 10,000 inputs\n"
    "  scaling      time per byte at ten times the size, and peak memory\n"
    "\n"
    "  --set NAME     For default and O; may be repeated, and lists the worst modules.\n"
    "                 samples, captured, 40k, 300k, varied, or a folder of .spv files.\n"
    "  --passes LIST  In place of the section's own.\n"
    "  --rounds N     How often each module is timed (3).\n"
    "  --seed N       The first seed of generated programs (1).\n"
    "  --alone        Leave the peer out, as for a profile.\n";

/* Scaling is last, since it changes how malloc keeps pages. */
static const struct {
    const char *name;
    bool (*run)(const bench_options *options);
} sections[] = {
    {"default", bench_default}, {"O", bench_optimizer}, {"ubershader", bench_ubershader},
    {"fuzz", bench_fuzzer},     {"tool", bench_tool},   {"scaling", bench_scaling}};

enum {
    SECTION_COUNT = sizeof sections / sizeof *sections
};

static bool add_set(bench_options *options, const char *name)
{
    for (size_t i = 0; i < BENCH_MAX_SETS; i++) {
        if (!options->sets[i]) {
            options->sets[i] = name;
            return true;
        }
    }
    cli_usage_error("there are more than %d sets", BENCH_MAX_SETS);
    return false;
}

static bool take_option(bench_options *options, int option)
{
    switch (option) {
    case 'S':
        return add_set(options, optarg);
    case 'p':
        options->passes = optarg;
        return true;
    case 'r':
        return cli_parse_number("--rounds", optarg, 1, BENCH_MAX_ROUNDS, &options->rounds);
    case 's':
        return cli_parse_number("--seed", optarg, 0, UINT32_MAX, &options->seed);
    case 'a':
        options->alone = true;
        return true;
    default:
        cli_usage_hint();
        return false;
    }
}

int main(int argc, char **argv)
{
    static const struct option known[] = {
        {"set", required_argument, NULL, 'S'},
        {"passes", required_argument, NULL, 'p'},
        {"rounds", required_argument, NULL, 'r'},
        {"seed", required_argument, NULL, 's'},
        {"alone", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    cli_program_name = "whittle-bench";
    setvbuf(stdout, NULL, _IOLBF, 0);
    bench_options options = {.rounds = 3, .seed = 1};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (!take_option(&options, option))
            return CLI_USAGE;
    }

    bool chosen[SECTION_COUNT] = {0};
    for (int argument = optind; argument < argc; argument++) {
        size_t i = 0;
        while (i < SECTION_COUNT && strcmp(argv[argument], sections[i].name) != 0)
            i++;
        if (i == SECTION_COUNT)
            return cli_usage_error("'%s' is no section", argv[argument]);
        chosen[i] = true;
    }
    bool complete = true;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (chosen[i] || optind == argc)
            complete &= sections[i].run(&options);
    }
    return complete ? CLI_DONE : CLI_FAILED;
}
