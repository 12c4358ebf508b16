/* The passes and presets by name, and the lists that users write of them. */
#include "passes/catalog.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PASS_ADDRESS(name) &pass_##name,

static const pass_info *const all_passes[] = {PASS_TABLE(PASS_ADDRESS)};
_Static_assert(COUNT(all_passes) <= 64, "a set of passes is one 64-bit word");

const whittle_passes pass_default_list = {3, {0, 1, 2}};

/* A preset may name those above it. */
static const whittle_description presets[] = {
    {"default", "One return per function, loop-closed SSA, no unused constants",
     "merge-return,lcssa,eliminate-dead-const"},
    {"none", "Change nothing", ""},
    {"O", "The full optimizer",
     /* Each function by itself first, so that nothing dead is inlined and sizes are true. */
     "eliminate-dead-functions,ssa-rewrite,simplify-instructions,eliminate-dead-branches,"
     "eliminate-dead-functions,inline-entry-points-exhaustive,"
     /* Memory becomes values. */
     "private-to-local,copy-propagate-arrays,scalar-replacement,ssa-rewrite,"
     /* Constants decide branches and loops. */
     "simplify-instructions,ccp,eliminate-dead-branches,remove-switch-wrappers,merge-blocks,"
     "loop-unroll,simplify-instructions,eliminate-dead-branches,"
     /* Unrolled loops leave constant indices. */
     "copy-propagate-arrays,scalar-replacement,ssa-rewrite,"
     /* Longer blocks show what is computed twice. */
     "merge-blocks,if-conversion,loop-invariant-code-motion,redundancy-elimination,"
     "eliminate-local-single-block,simplify-instructions,"
     /* What all that has left without a purpose. */
     "eliminate-dead-branches,remove-switch-wrappers,eliminate-dead-code-aggressive,merge-blocks,"
     "eliminate-dead-functions,eliminate-dead-variables,eliminate-dead-types"},
    {"specialize", "At pipeline creation: freeze that pipeline's constants, then optimize",
     /* What the values make dead goes before anything else visits it. */
     "freeze-spec-const,eliminate-dead-branches,defer-unrolling,O"},
};

/* A BOM, a no-break space or quotes come along when a value is pasted or a file is saved. */
static const char separators[] = ", \t\r\n;:\"'\xef\xbb\xbf\xc2\xa0";

IR_HOT const pass_info *pass_at(size_t index)
{
    return index < COUNT(all_passes) ? all_passes[index] : NULL;
}

const whittle_description *whittle_pass_at(size_t index)
{
    return index < COUNT(all_passes) ? &all_passes[index]->description : NULL;
}

const whittle_description *whittle_preset_at(size_t index)
{
    return index < COUNT(presets) ? &presets[index] : NULL;
}

/* The program's locale must have no say, so this is not tolower. */
static int fold_letter(char letter)
{
    if (letter == '_')
        return '-';
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool spells(const char *word, size_t length, const whittle_description *entry)
{
    for (size_t index = 0; index < length; index++) {
        if (fold_letter(word[index]) != fold_letter(entry->name[index]))
            return false;
    }
    return entry->name[length] == '\0';
}

typedef struct list_error {
    const char *problem, *word;
    size_t length;
} list_error;

static bool apply_list(const char *list, whittle_passes *passes, list_error *error);

// NOLINTBEGIN(misc-no-recursion): as deep as the presets name each other
static bool look_up(const char *word, size_t length, whittle_passes *named, list_error *error)
{
    for (size_t index = 0; index < COUNT(all_passes); index++) {
        if (spells(word, length, whittle_pass_at(index))) {
            named->steps[named->count++] = (uint8_t)index;
            return true;
        }
    }
    for (size_t index = 0; index < COUNT(presets); index++) {
        if (spells(word, length, &presets[index]))
            return apply_list(presets[index].expansion, named, error);
    }
    *error = (list_error){"no pass or preset is called", word, length};
    return false;
}

static void take_out(whittle_passes *passes, const whittle_passes *unwanted)
{
    uint8_t kept = 0;
    for (size_t step = 0; step < passes->count; step++) {
        if (!memchr(unwanted->steps, passes->steps[step], unwanted->count))
            passes->steps[kept++] = passes->steps[step];
    }
    passes->count = kept;
}

static bool apply_list(const char *list, whittle_passes *passes, list_error *error)
{
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        size_t length = strcspn(list, separators);
        size_t sign = *list == '+' || *list == '-';
        whittle_passes named = {0};
        if (!look_up(list + sign, length - sign, &named, error))
            return false;
        if (*list == '-') {
            /* As spirv-opt's flag, -O would mean the opposite of what it means here. */
            if (named.count > 1) {
                *error = (list_error){"a minus takes out a pass; write a preset without it, not",
                                      list, length};
                return false;
            }
            take_out(passes, &named);
        } else if (passes->count + named.count > WHITTLE_MAX_STEPS) {
            *error = (list_error){"the list grows past 127 steps at", list, length};
            return false;
        } else {
            memcpy(passes->steps + passes->count, named.steps, named.count);
            passes->count += named.count;
        }
        list += length;
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

static void append_names(char *message, size_t size, const char *title,
                         const whittle_description *(*entry_at)(size_t))
{
    for (size_t index = 0; entry_at(index); index++) {
        size_t used = strlen(message);
        (void)snprintf(message + used, size - used, "%s%s", index ? ", " : title,
                       entry_at(index)->name);
    }
}

bool whittle_parse_passes(const char *list, whittle_passes *passes, char *message,
                          size_t message_size)
{
    char first = list[strspn(list, separators)];
    whittle_passes parsed = first == '+' || first == '-' ? pass_default_list : (whittle_passes){0};
    list_error error = {0};
    if (apply_list(list, &parsed, &error)) {
        *passes = parsed;
        return true;
    }
    if (message_size) {
        (void)snprintf(message, message_size, "%s '%.*s'", error.problem,
                       (int)(error.length < 60 ? error.length : 60), error.word);
        append_names(message, message_size, "; the presets are ", whittle_preset_at);
        append_names(message, message_size, "; the passes are ", whittle_pass_at);
    }
    return false;
}

bool whittle_passes_specialize(const whittle_passes *passes)
{
    for (size_t step = 0; step < passes->count; step++) {
        const pass_info *pass = pass_at(passes->steps[step]);
        if (pass && pass->needs_pipeline)
            return true;
    }
    return false;
}
