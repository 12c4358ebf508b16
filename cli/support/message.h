/* Messages on standard error, exit statuses, and allocation that ends the tool when it fails. */
#ifndef CLI_SUPPORT_MESSAGE_H
#define CLI_SUPPORT_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cli_status {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2
};

#define CLI_PRINTF __attribute__((format(printf, 1, 2)))

/* Starts every message: "whittle opt". */
extern const char *cli_program_name;

/* Each prints one whole line, from any thread. cli_error returns CLI_FAILED. */
void cli_note(const char *format, ...) CLI_PRINTF;
int cli_error(const char *format, ...) CLI_PRINTF;

/* Both point to --help and return CLI_USAGE. The second follows a message of getopt_long's. */
int cli_usage_error(const char *format, ...) CLI_PRINTF;
int cli_usage_hint(void);

/* Reads an option's whole number, in decimal or after 0x. False after a usage error. */
bool cli_parse_number(const char *option, const char *text, uint64_t least, uint64_t most,
                      uint64_t *number);

/* The same for a time, from a millisecond to a billion seconds. */
bool cli_parse_seconds(const char *option, const char *text, double *seconds);

/* A line that is redrawn in place, if standard error is a terminal. It shows at once, so it may
 * stand before one long step. It costs a clock reading between redraws, and makes way for messages,
 * but must be ended before anything goes to standard output. */
void cli_progress(const char *format, ...) CLI_PRINTF;
void cli_progress_end(void);

/* On a monotonic clock. */
double cli_seconds(void);

/* Returns its argument, the result of an allocation, unless that is NULL. */
void *cli_allocated(void *memory) __attribute__((returns_nonnull));

/* A string for the caller to free. */
char *cli_format(const char *format, ...) CLI_PRINTF __attribute__((returns_nonnull));

#endif
