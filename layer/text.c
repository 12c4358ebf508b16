/* Splitting, comparing and building text, whatever the locale. */
#include "layer/text.h"

#include <stdio.h>
#include <string.h>

text_span text_of(const char *string)
{
    return (text_span){string, strlen(string)};
}

static text_span after(text_span text, size_t count)
{
    return (text_span){text.start + count, text.length - count};
}

/* The length of the blank that `bytes` starts with, else 0. Text pasted from a web page or saved
 * on Windows brings no-break spaces, zero-width spaces and byte order marks. */
static size_t blank_length(const char *bytes, size_t length)
{
    static const char *const blanks[] = {" ", "\t", "\r", "\n", "\u00a0", "\u200b", "\ufeff"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
        size_t blank = strlen(blanks[i]);
        if (blank <= length && memcmp(bytes, blanks[i], blank) == 0)
            return blank;
    }
    return 0;
}

text_span text_trim(text_span text)
{
    text_span trimmed = {text.start, 0};
    while (text.length > 0) {
        size_t blank = blank_length(text.start, text.length);
        text = after(text, blank ? blank : 1);
        if (!blank)
            trimmed.length = (size_t)(text.start - trimmed.start);
        else if (trimmed.length == 0)
            trimmed.start = text.start;
    }
    return trimmed;
}

text_span text_split(text_span *text, const char *separators)
{
    text_span head = {text->start, 0};
    while (head.length < text->length && !strchr(separators, head.start[head.length]))
        head.length++;
    *text = after(*text, head.length < text->length ? head.length + 1 : head.length);
    return head;
}

static int folded(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '-' ? '_' : letter;
}

bool text_equal(text_span left, text_span right)
{
    if (left.length != right.length)
        return false;
    for (size_t i = 0; i < left.length; i++) {
        if (folded(left.start[i]) != folded(right.start[i]))
            return false;
    }
    return true;
}

bool text_is(text_span text, const char *word)
{
    return text_equal(text, text_of(word));
}

bool text_skip_prefix(text_span *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > text->length || !text_is((text_span){text->start, length}, prefix))
        return false;
    *text = after(*text, length);
    return true;
}

text_buffer text_buffer_over(char *bytes, size_t size)
{
    bytes[0] = '\0';
    return (text_buffer){bytes, 0, size};
}

void text_append_list(text_buffer *text, const char *format, va_list arguments)
{
    size_t room = text->size - text->length;
    int length = vsnprintf(text->bytes + text->length, room, format, arguments);
    if (length > 0)
        text->length += (size_t)length < room ? (size_t)length : room - 1;
}

void text_append(text_buffer *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append_list(text, format, arguments);
    va_end(arguments);
}
