/* Modules in files. */
#include "cli/support/module_file.h"

#include "cli/support/file.h"
#include "cli/support/message.h"
#include "ir/module.h"

#include <byteswap.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Windows PowerShell saves a disassembler's output as UTF-16. Returns NULL if it is damaged. */
static char *decode_utf16(char *bytes, size_t size)
{
    size_t room = size * 2;
    char *text = cli_allocated(calloc(room + 1, 1));
    char *next = text;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    bool done = iconv(decoder, &bytes, &size, &next, &room) != (size_t)-1;
    iconv_close(decoder);
    if (done)
        return text;
    free(text);
    return NULL;
}

/* The first line tells how lines end. Where that is with LF, a CR belongs to a string. */
static void end_lines_with_line_feeds(char *text)
{
    if (text[strcspn(text, "\r\n")] != '\r')
        return;
    char *next = text;
    for (; *text; text++) {
        if (text[0] != '\r')
            *next++ = *text;
        else if (text[1] != '\n')
            *next++ = '\n';
    }
    *next = '\0';
}

static bool load_assembly(const char *path, char *text, const cli_target *target,
                          cli_module *module)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (starts_with(text, byte_order_mark))
        text += strlen(byte_order_mark);
    end_lines_with_line_feeds(text);

    char *error;
    if (!cli_assemble(text, target, module, &error)) {
        cli_error("%s: neither a SPIR-V binary nor valid assembly: %s", path, error);
        free(error);
        return false;
    }
    if (module->word_count == IR_HEADER_WORDS) {
        cli_error("%s: the text holds no instruction", path);
        free(module->words);
        return false;
    }
    cli_correct_version(text, target, module);
    return true;
}

static bool load_text(const char *path, char *bytes, size_t size, const cli_target *target,
                      cli_module *module)
{
    bool is_utf16 = starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
    char *text = is_utf16 ? decode_utf16(bytes, size) : bytes;
    bool done = false;
    if (size == 0)
        cli_error("%s: the file is empty", path);
    else if (!text || (!is_utf16 && strlen(text) != size))
        cli_error("%s: not SPIR-V: it lacks the magic number, and is not text", path);
    else
        done = load_assembly(path, text, target, module);
    if (is_utf16)
        free(text);
    return done;
}

bool cli_load_any_module(const char *path, const cli_target *target, cli_module *module,
                         bool *is_assembly)
{
    size_t size;
    void *bytes = cli_read_file(path, &size);
    if (!bytes)
        return false;
    uint32_t *words = bytes;
    size_t word_count = size / sizeof *words;
    bool swapped = word_count > 0 && words[0] == bswap_32(SpvMagicNumber);
    *is_assembly = !swapped && (word_count == 0 || words[0] != SpvMagicNumber);
    if (*is_assembly) {
        bool done = load_text(path, bytes, size, target, module);
        free(bytes);
        return done;
    }
    if (size % sizeof *words != 0) {
        cli_error("%s: malformed: its %zu bytes are not a whole number of words", path, size);
        free(bytes);
        return false;
    }
    for (size_t i = 0; swapped && i < word_count; i++)
        words[i] = bswap_32(words[i]);
    *module = (cli_module){words, word_count};
    return true;
}

bool cli_load_module(const char *path, const cli_target *target, cli_module *module)
{
    bool is_assembly;
    return cli_load_any_module(path, target, module, &is_assembly);
}

bool cli_is_assembly_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".spvasm") == 0 || strcasecmp(dot, ".asm") == 0 ||
                   strcasecmp(dot, ".txt") == 0);
}

bool cli_save_assembly(const char *path, const cli_module *module, bool friendly)
{
    char *error;
    char *text = cli_disassemble(module, friendly, &error);
    if (!text) {
        cli_error("cannot write %s as assembly: %s", path, error);
        free(error);
        return false;
    }
    bool done = cli_write_file(path, text, strlen(text));
    free(text);
    return done;
}

bool cli_save_binary(const char *path, const cli_module *module)
{
    return cli_write_file(path, module->words, module->word_count * sizeof *module->words);
}

bool cli_save_module(const char *path, const cli_module *module)
{
    return cli_is_assembly_path(path) ? cli_save_assembly(path, module, false)
                                      : cli_save_binary(path, module);
}
