/* whittle-generate: writes generated programs to files. */
#include "generator.h"

#include "cli/support/file.h"
#include "cli/support/message.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: whittle-generate [OPTIONS] FOLDER\n"
    "Writes SEED-memory.spv and SEED-ssa.spv, and prints each path with values for its\n"
    "specialization constants. By default these are the small programs of the tests.\n"
    "\n"
    "  --seed N        The first seed (1).\n"
    "  --programs N    How many seeds (1).\n"
    "  --shape NAME    functions, long-function, returning-loops, nesting, call-tree or\n"
    "                  ubershader.\n"
    "  --bytes N       The size, for functions, long-function and ubershader.\n"
    "  --count N       Functions, loops or levels, for the other shapes and for functions.\n"
    "  --features N    A mask of generator_feature. Any of the last four options turns off\n"
    "                  the features that a seed would pick.\n";

typedef struct request {
    uint64_t seed, programs, bytes, count, features;
    generator_shape shape;
    bool custom;
} request;

static bool parse_shape(const char *name, generator_shape *shape)
{
    for (*shape = 0; *shape < GENERATOR_SHAPE_COUNT; (*shape)++) {
        if (strcmp(name, generator_shape_names[*shape]) == 0)
            return true;
    }
    cli_usage_error("'%s' is no shape", name);
    return false;
}

static bool take_option(request *wanted, int option)
{
    wanted->custom |= option != 's' && option != 'p';
    switch (option) {
    case 's':
        return cli_parse_number("--seed", optarg, 0, UINT64_MAX, &wanted->seed);
    case 'p':
        return cli_parse_number("--programs", optarg, 1, UINT32_MAX, &wanted->programs);
    case 'S':
        return parse_shape(optarg, &wanted->shape);
    case 'b':
        return cli_parse_number("--bytes", optarg, 0, 1 << 26, &wanted->bytes);
    case 'c':
        return cli_parse_number("--count", optarg, 0, 20000, &wanted->count);
    case 'f':
        return cli_parse_number("--features", optarg, 0, GENERATOR_ALL_FEATURES, &wanted->features);
    default:
        cli_usage_hint();
        return false;
    }
}

static bool write_program(const request *wanted, const char *folder, uint64_t seed,
                          generator_form form)
{
    generator_options options = generator_varied(seed, form);
    if (wanted->custom) {
        options.shape = wanted->shape;
        options.features = (uint32_t)wanted->features;
        options.bytes = wanted->bytes;
        options.count = (unsigned)wanted->count;
    }
    generator_program program = generator_generate(&options);
    char *path = cli_format("%s/%" PRIu64 "-%s.spv", folder, seed, generator_form_names[form]);
    bool written = cli_write_file(path, program.words, program.word_count * sizeof(uint32_t));
    if (written) {
        printf("%s", path);
        for (uint32_t i = 0; i < program.constant_count; i++)
            printf(" %u=0x%" PRIx64, program.constants[i].id, program.constants[i].bits);
        printf("\n");
    }
    free(path);
    free(program.words);
    return written;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},  {"programs", required_argument, NULL, 'p'},
        {"shape", required_argument, NULL, 'S'}, {"bytes", required_argument, NULL, 'b'},
        {"count", required_argument, NULL, 'c'}, {"features", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    cli_program_name = "whittle-generate";
    request wanted = {.seed = 1, .programs = 1};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (!take_option(&wanted, option))
            return CLI_USAGE;
    }
    if (optind + 1 != argc)
        return cli_usage_error("name one folder");
    if (!cli_make_folder(argv[optind]))
        return CLI_FAILED;
    for (uint64_t i = 0; i < wanted.programs; i++) {
        for (generator_form form = 0; form < GENERATOR_FORM_COUNT; form++) {
            if (!write_program(&wanted, argv[optind], wanted.seed + i, form))
                return CLI_FAILED;
        }
    }
    return CLI_DONE;
}
