/* Writes JSON text into a growing buffer. */
#include "capture/text.h"

#include "capture/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 256,
    NUMBER_SIZE = 32,
    EXACT_BITS = 53 /* of a double, which is all that many readers of JSON have */
};

void capture_put(capture_text *text, const char *bytes, size_t size)
{
    if (text->failed || size == 0)
        return;
    if (size > text->capacity - text->size) {
        size_t capacity = 2 * (text->size + size) + FIRST_CAPACITY;
        char *grown = realloc(text->bytes, capacity);
        if (!grown) {
            text->failed = true;
            return;
        }
        text->bytes = grown;
        text->capacity = capacity;
    }
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
}

static void put_plain(capture_text *text, const char *string)
{
    capture_put(text, string, strlen(string));
}

void capture_put_json(capture_text *text, const char *key, const char *json)
{
    if (text->size > 0 && !strchr("{[\n", text->bytes[text->size - 1]))
        put_plain(text, ",");
    if (key) {
        put_plain(text, "\"");
        put_plain(text, key);
        put_plain(text, "\":");
    }
    put_plain(text, json);
}

void capture_put_end(capture_text *text, char bracket)
{
    capture_put(text, &bracket, 1);
}

static void put_bits(capture_text *text, const char *key, uint64_t bits)
{
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "\"0x%" PRIx64 "\"", bits);
    capture_put_json(text, key, number);
}

void capture_put_unsigned(capture_text *text, const char *key, uint64_t value)
{
    if (value >> EXACT_BITS) {
        put_bits(text, key, value);
        return;
    }
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%" PRIu64, value);
    capture_put_json(text, key, number);
}

void capture_put_signed(capture_text *text, const char *key, int32_t value)
{
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%" PRId32, value);
    capture_put_json(text, key, number);
}

void capture_put_float(capture_text *text, const char *key, float value)
{
    if (!isfinite(value)) {
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_bits(text, key, bits);
        return;
    }
    /* The decimal point is the locale's, of any length. */
    char number[NUMBER_SIZE];
    snprintf(number, sizeof number, "%.9g", (double)value);
    size_t whole = strspn(number, "0123456789+-e");
    capture_put_json(text, key, "");
    capture_put(text, number, whole);
    if (number[whole]) {
        put_plain(text, ".");
        put_plain(text, number + whole + strcspn(number + whole, "0123456789"));
    }
}

/* The length of the UTF-8 sequence of several bytes at `at`, or 0 if it is ill-formed. */
static size_t sequence_length(const unsigned char *at)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0xc0 || at[0] >= 0xf8)
        return 0;
    size_t length = 2U + (at[0] >= 0xe0) + (at[0] >= 0xf0);
    uint32_t point = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

void capture_put_string(capture_text *text, const char *key, const char *string)
{
    if (!string)
        return;
    capture_put_json(text, key, "\"");
    while (*string) {
        unsigned char first = (unsigned char)*string;
        size_t length = first < 0x80 ? 1 : sequence_length((const unsigned char *)string);
        if (length == 0 || first < ' ' || first == '"' || first == '\\') {
            char escape[NUMBER_SIZE];
            snprintf(escape, sizeof escape, "\\u%04x", length ? first : 0xfffdU);
            put_plain(text, escape);
            string++;
        } else {
            capture_put(text, string, length);
            string += length;
        }
    }
    put_plain(text, "\"");
}

void capture_put_hash(capture_text *text, const char *key, uint64_t hash)
{
    if (!hash)
        return;
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "\"%016" PRIx64 "\"", hash);
    capture_put_json(text, key, digits);
}

void capture_begin_record(capture_text *text, const char *type)
{
    capture_put_json(text, NULL, "{");
    capture_put_unsigned(text, "version", CAPTURE_VERSION);
    capture_put_string(text, "type", type);
}

void capture_end_record(capture_text *text)
{
    put_plain(text, "}\n");
}
