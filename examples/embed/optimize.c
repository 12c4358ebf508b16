/* Embedding Whittle: optimize PASSES < in.spv > out.spv */
#include <stdio.h>
#include <whittle.h>

enum {
    MAX_WORDS = 1 << 22
};

int main(int argc, char **argv)
{
    whittle_passes passes;
    char message[2048] = "usage: optimize PASSES < in.spv > out.spv";
    if (argc != 2 || !whittle_parse_passes(argv[1], &passes, message, sizeof message)) {
        fprintf(stderr, "%s\n", message);
        return 2;
    }

    static uint32_t words[MAX_WORDS];
    size_t word_count = fread(words, sizeof words[0], MAX_WORDS, stdin);
    if (!feof(stdin)) {
        fputs("cannot read the whole input\n", stderr);
        return 1;
    }

    whittle_options options = {.passes = &passes};
    whittle_result result;
    whittle_status status = whittle_optimize(words, word_count, &options, &result);
    fprintf(stderr, "%s %s\n", whittle_status_name(status), result.message);

    /* Whatever went wrong, the input is still there to use. */
    if (status == WHITTLE_CHANGED)
        fwrite(result.words, sizeof words[0], result.word_count, stdout);
    else
        fwrite(words, sizeof words[0], word_count, stdout);
    whittle_release(&result, NULL);
    return fflush(stdout) != 0 || ferror(stdout);
}
