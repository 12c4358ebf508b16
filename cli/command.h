/* A command of the tool. Each is defined in a file of its own, and has a row in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdio.h>

/* main.c answers --help from these texts, and the man page is made from that answer. */
typedef struct cli_command {
    const char *name;
    const char *summary; /* one line, without a full stop */
    const char *usage;   /* what follows "whittle NAME"; one form a line */
    const char *help;    /* paragraphs and option lists, at most 80 columns wide */
    void (*print_more_help)(FILE *stream); /* optional, for help that comes from a table */

    /* Returns the exit status. argv[0] is "whittle NAME", as getopt_long's messages need it. */
    int (*run)(int argc, char **argv);
} cli_command;

#endif
