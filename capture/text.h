/* JSON text, written with the C library alone and in any locale.
 *
 * `key` is NULL for an element of an array. Commas are added as needed.
 */
#ifndef CAPTURE_TEXT_H
#define CAPTURE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros; free `bytes`. Once memory has run out, every call does nothing. */
typedef struct capture_text {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed;
} capture_text;

void capture_put(capture_text *text, const char *bytes, size_t size);

/* `json` is a value, or the bracket that opens one. */
void capture_put_json(capture_text *text, const char *key, const char *json);
void capture_put_end(capture_text *text, char bracket);

/* A number that not every reader could hold exactly is written as a string, "0x" and its bits. */
void capture_put_unsigned(capture_text *text, const char *key, uint64_t value);
void capture_put_signed(capture_text *text, const char *key, int32_t value);
void capture_put_float(capture_text *text, const char *key, float value);

/* These two write nothing for NULL and 0. Bytes that are not UTF-8 become U+FFFD. */
void capture_put_string(capture_text *text, const char *key, const char *string);
void capture_put_hash(capture_text *text, const char *key, uint64_t hash);

/* A record is one line of the index. */
void capture_begin_record(capture_text *text, const char *type);
void capture_end_record(capture_text *text);

#endif
