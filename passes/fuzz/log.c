/* Prints and parses logs, both from the kinds' fields. Nothing here depends on the locale. */
#include "passes/fuzz/log.h"

#include "passes/fuzz/transformation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SIGNATURE "whittle-fuzz-log"

enum {
    MAX_QUOTED = 40,
    HASH_DIGITS = 16
};

static const fuzz_field_info fresh_field = {"fresh", FUZZ_ID, NULL};

void fuzz_log_free(fuzz_log *log)
{
    free(log->records);
    log->records = NULL;
    log->count = 0;
}

/* ---- Printing ---- */

static void print_field(FILE *stream, const fuzz_field_info *info, fuzz_field field)
{
    fprintf(stream, " %s=", info->name);
    if (info->type == FUZZ_CHOICE)
        fputs(info->choices[field.value], stream);
    else
        fprintf(stream, "%s%u", info->type == FUZZ_NUMBER ? "" : "%", field.value);
    if (field.offset)
        fprintf(stream, "+%u", field.offset);
}

char *fuzz_print_log(const fuzz_log *log)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    fprintf(stream, SIGNATURE " version=%d input=%016" PRIx64 "\n", FUZZ_LOG_VERSION,
            log->input_hash);
    for (size_t at = 0; at < log->count; at++) {
        const fuzz_record *record = &log->records[at];
        const fuzz_kind *kind = fuzz_kind_at(record->kind);
        fputs(kind->description.name, stream);
        for (uint32_t index = 0; index < fuzz_field_count(kind); index++)
            print_field(stream, &kind->fields[index], record->fields[index]);
        if (kind->fresh_count)
            print_field(stream, &fresh_field, (fuzz_field){record->fresh, 0});
        fputc('\n', stream);
    }
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

/* ---- Parsing ---- */

typedef struct span {
    const char *begin, *end;
} span;

typedef struct parser {
    span line; /* what is left of it */
    size_t line_number;
    char *message;
    char quoted[MAX_QUOTED + 1];
} parser;

__attribute__((format(printf, 2, 3))) static bool reject(parser *state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = snprintf(state->message, WHITTLE_MESSAGE_SIZE, "line %zu: ", state->line_number);
    (void)vsnprintf(state->message + length, WHITTLE_MESSAGE_SIZE - (size_t)length, format,
                    arguments);
    va_end(arguments);
    return false;
}

/* Safe for a terminal. */
static const char *quote(parser *state, span text)
{
    size_t length = 0;
    for (; text.begin + length < text.end && length < MAX_QUOTED; length++) {
        char letter = text.begin[length];
        state->quoted[length] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    state->quoted[length] = '\0';
    return state->quoted;
}

static size_t length_of(span text)
{
    return (size_t)(text.end - text.begin);
}

static bool spells(span text, const char *word)
{
    return length_of(text) == strlen(word) && strncasecmp(text.begin, word, length_of(text)) == 0;
}

static bool skip(span *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length_of(*text) < length || memcmp(text->begin, prefix, length) != 0)
        return false;
    text->begin += length;
    return true;
}

/* Also a no-break space, which comes with text from a web page, and a byte-order mark. */
static bool skip_blanks(span *text)
{
    const char *begin = text->begin;
    while (skip(text, " ") || skip(text, "\t") || skip(text, "\xc2\xa0") ||
           skip(text, "\xef\xbb\xbf"))
        continue;
    return text->begin != begin;
}

static span take_word(parser *state)
{
    skip_blanks(&state->line);
    span word = {state->line.begin, state->line.begin};
    while (length_of(state->line) && *state->line.begin != '=' && !skip_blanks(&state->line))
        word.end = ++state->line.begin;
    return word;
}

static bool has_more(parser *state)
{
    skip_blanks(&state->line);
    return length_of(state->line) > 0;
}

static bool take_pair(parser *state, span *name, span *value)
{
    *name = take_word(state);
    bool has_sign = skip(&state->line, "=");
    *value = take_word(state);
    return has_sign || reject(state, "expected NAME=VALUE, not '%s'", quote(state, *name));
}

static bool take_decimal(span *text, uint32_t *number)
{
    const char *begin = text->begin;
    uint64_t value = 0;
    while (length_of(*text) && *text->begin >= '0' && *text->begin <= '9' && value <= UINT32_MAX)
        value = value * 10 + (uint64_t)(*text->begin++ - '0');
    *number = (uint32_t)value;
    return text->begin != begin && value <= UINT32_MAX;
}

static bool parse_value(span text, const fuzz_field_info *info, fuzz_field *field)
{
    if (info->type == FUZZ_CHOICE) {
        while (info->choices[field->value] && !spells(text, info->choices[field->value]))
            field->value++;
        return info->choices[field->value] != NULL;
    }
    if ((info->type != FUZZ_NUMBER && !skip(&text, "%")) || !take_decimal(&text, &field->value))
        return false;
    if (info->type == FUZZ_POSITION && skip(&text, "+") && !take_decimal(&text, &field->offset))
        return false;
    return !length_of(text);
}

static bool reject_value(parser *state, const fuzz_field_info *info, span value)
{
    static const char *const forms[] = {
        [FUZZ_ID] = "an id such as %12",
        [FUZZ_POSITION] = "a position such as %12 or %12+1",
        [FUZZ_NUMBER] = "a whole number",
        [FUZZ_CHOICE] = "one of",
    };
    char choices[WHITTLE_MESSAGE_SIZE] = "";
    for (uint32_t index = 0; index < fuzz_choice_count(info); index++) {
        size_t length = strlen(choices);
        (void)snprintf(choices + length, sizeof choices - length, "%s %s", index ? "," : "",
                       info->choices[index]);
    }
    return reject(state, "%s takes %s%s, not '%s'", info->name, forms[info->type], choices,
                  quote(state, value));
}

static bool parse_record(parser *state, fuzz_record *record)
{
    span name = take_word(state);
    *record = (fuzz_record){0};
    if (!fuzz_find_kind(name.begin, length_of(name), &record->kind))
        return reject(state, "'%s' is no transformation", quote(state, name));
    const fuzz_kind *kind = fuzz_kind_at(record->kind);

    fuzz_field_info infos[FUZZ_MAX_FIELDS + 1];
    fuzz_field fields[FUZZ_MAX_FIELDS + 1] = {{0}};
    bool given[FUZZ_MAX_FIELDS + 1] = {false};
    uint32_t own_count = fuzz_field_count(kind);
    uint32_t count = own_count + (kind->fresh_count > 0);
    memcpy(infos, kind->fields, sizeof kind->fields);
    infos[own_count] = fresh_field;
    for (span value; has_more(state);) {
        if (!take_pair(state, &name, &value))
            return false;
        uint32_t index = 0;
        while (index < count && !spells(name, infos[index].name))
            index++;
        if (index == count)
            return reject(state, "%s has no field '%s'", kind->description.name,
                          quote(state, name));
        if (given[index])
            return reject(state, "%s is given twice", infos[index].name);
        if (!parse_value(value, &infos[index], &fields[index]))
            return reject_value(state, &infos[index], value);
        given[index] = true;
    }
    for (uint32_t index = 0; index < count; index++) {
        if (!given[index])
            return reject(state, "%s lacks its field %s", kind->description.name,
                          infos[index].name);
    }
    memcpy(record->fields, fields, own_count * sizeof *fields);
    record->fresh = fields[own_count].value;
    return true;
}

static bool parse_hash(span text, uint64_t *hash)
{
    char digits[HASH_DIGITS + 1] = "";
    if (length_of(text) != HASH_DIGITS)
        return false;
    memcpy(digits, text.begin, HASH_DIGITS);
    *hash = strtoull(digits, NULL, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == HASH_DIGITS;
}

static bool parse_header(parser *state, fuzz_log *log)
{
    span name;
    span value;
    uint32_t version = 0;
    if (skip(&state->line, "\xff\xfe") || skip(&state->line, "\xfe\xff"))
        return reject(state, "the log is in UTF-16; save it as UTF-8");
    if (!spells(take_word(state), SIGNATURE))
        return reject(state, "this is no fuzz log, which starts with '" SIGNATURE "'");
    if (!take_pair(state, &name, &value) || !spells(name, "version") ||
        !take_decimal(&value, &version) || length_of(value) || !version)
        return reject(state, "the header lacks its version=NUMBER");
    if (version > FUZZ_LOG_VERSION)
        return reject(state, "the log has format version %u, which needs a newer Whittle", version);
    if (!take_pair(state, &name, &value) || !spells(name, "input") ||
        !parse_hash(value, &log->input_hash) || has_more(state))
        return reject(state, "the header must end with input=HASH, in 16 hex digits");
    return true;
}

/* Without its comment. */
static void take_line(parser *state, span *text)
{
    state->line = (span){text->begin, text->begin};
    bool in_comment = false;
    while (length_of(*text) && !skip(text, "\r\n") && !skip(text, "\n") && !skip(text, "\r")) {
        in_comment |= *text->begin++ == '#';
        if (!in_comment)
            state->line.end = text->begin;
    }
    state->line_number++;
}

static bool make_room(parser *state, fuzz_log *log)
{
    if (log->count == FUZZ_MAX_RECORDS)
        return reject(state, "a log may have at most %d records", FUZZ_MAX_RECORDS);
    if (log->count & (log->count + 1))
        return true;
    fuzz_record *larger = realloc(log->records, (2 * log->count + 1) * sizeof *larger);
    if (!larger)
        return reject(state, "out of memory");
    log->records = larger;
    return true;
}

bool fuzz_parse_log(const char *text, size_t size, fuzz_log *log,
                    char message[WHITTLE_MESSAGE_SIZE])
{
    parser state = {.message = message};
    span rest = {text, text + size};
    bool has_header = false;
    bool is_sound = true;
    *log = (fuzz_log){0};
    while (is_sound && length_of(rest)) {
        take_line(&state, &rest);
        if (!has_more(&state))
            continue;
        is_sound = has_header
                       ? make_room(&state, log) && parse_record(&state, &log->records[log->count++])
                       : parse_header(&state, log);
        has_header = true;
    }
    if (!has_header)
        (void)snprintf(message, WHITTLE_MESSAGE_SIZE, "the log is empty");
    if (!is_sound)
        fuzz_log_free(log);
    return is_sound && has_header;
}
