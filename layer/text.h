/* Text for settings and the log. The layer runs under the program's locale, in which <ctype.h> and
 * strcasecmp may not take `I` for the capital of `i`, so letters are ASCII here. */
#ifndef LAYER_TEXT_H
#define LAYER_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* A piece of a longer string. */
typedef struct text_span {
    const char *start;
    size_t length;
} text_span;

/* The two arguments of "%.*s". */
#define TEXT_ARGUMENTS(span) (int)(span).length, (span).start

text_span text_of(const char *string);
text_span text_trim(text_span text);

/* Returns what comes before the first of the `separators`, or everything, and leaves what comes
 * after it. */
text_span text_split(text_span *text, const char *separators);

/* These ignore letter case, and take `-` and `_` for the same. */
bool text_equal(text_span left, text_span right);
bool text_is(text_span text, const char *word);
bool text_skip_prefix(text_span *text, const char *prefix);

/* A string that is built in place. What does not fit is dropped. */
typedef struct text_buffer {
    char *bytes;
    size_t length, size;
} text_buffer;

#define TEXT_BUFFER(array) text_buffer_over(array, sizeof(array))

text_buffer text_buffer_over(char *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void text_append(text_buffer *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_append_list(text_buffer *text, const char *format,
                                                            va_list arguments);

#endif
