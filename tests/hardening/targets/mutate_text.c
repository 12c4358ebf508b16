/* Damages text by its tokens and lines. */
#include "tests/hardening/targets/target.h"

#include <string.h>

typedef struct span {
    size_t start, size;
} span;

/* The run of bytes around a random place that holds none of the separators. */
static span pick_span(const target_input *input, uint64_t *random, const char *separators)
{
    size_t start = target_pick(random, input->size);
    size_t end = start;
    while (start > 0 && !strchr(separators, input->bytes[start - 1]))
        start--;
    while (end < input->size && !strchr(separators, input->bytes[end]))
        end++;
    return (span){start, end - start};
}

void target_mutate_text(target_input *input, uint64_t *random)
{
    static const char *const odd_tokens[] = {
        "",      "0",    "1",  "-1",   "4194303", "4294967295", "18446744073709551616",
        "1e999", "[]",   "{}", "null", "true",    "\r\n",       "\xef\xbb\xbf",
        "\xff",  "%s%n",
    };
    static const char separators[] = " \n=,:%+\"{}[]";
    span token = pick_span(input, random, separators);
    span other = pick_span(input, random, separators);
    span line = pick_span(input, random, "\n");
    line.size += line.start + line.size < input->size;
    const char *odd = odd_tokens[target_pick(random, sizeof odd_tokens / sizeof *odd_tokens)];
    uint8_t byte = generator_random(random);

    switch (target_pick(random, 6)) {
    case 0:
        target_splice(input, line.start, line.size, "", 0);
        break;
    case 1:
        target_splice(input, pick_span(input, random, "\n").start, 0, input->bytes + line.start,
                      line.size);
        break;
    case 2:
        target_splice(input, token.start, token.size, odd, strlen(odd));
        break;
    case 3:
        target_splice(input, token.start + target_pick(random, token.size), 0, &byte, 1);
        break;
    default:
        target_splice(input, token.start, token.size, input->bytes + other.start, other.size);
    }
}
