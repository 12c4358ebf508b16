/* Child processes: their outcomes, environment and timeouts, and several at once. */
#include "tests/support/system.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", script, NULL})

Test(process, captures_both_streams_and_the_status)
{
    cli_process process =
        test_run((cli_process_options){.argv = SHELL("echo out; echo err >&2; exit 3")});
    cr_assert(process.outcome == CLI_EXITED && process.status == 3);
    cr_assert_str_eq(process.output, "out\n");
    cr_assert_str_eq(process.errors, "err\n");
}

Test(process, tells_a_signal_from_an_exit)
{
    cli_process process = test_run((cli_process_options){.argv = SHELL("kill -USR1 $$")});
    cr_assert(process.outcome == CLI_SIGNALLED && process.status == SIGUSR1);
}

Test(process, changes_the_environment)
{
    setenv("KEPT", "1", true);
    setenv("GONE", "2", true);
    setenv("GONE_NOT", "3", true);
    cli_process process = test_run((cli_process_options){
        .argv = SHELL("echo $KEPT,$GONE,$GONE_NOT,$NEW"),
        .environment = (const char *const[]){"GONE", "NEW=a", "NEW=b", NULL},
    });
    cr_assert_str_eq(process.output, "1,,3,b\n");
}

Test(process, a_timeout_ends_the_whole_group)
{
    /* The pipe reaches its end only when the grandchild, which inherits it, is gone. */
    int ends[2];
    cr_assert(pipe(ends) == 0);
    cli_process process =
        test_run((cli_process_options){.argv = SHELL("sleep 1000 & wait"), .timeout = 0.1});
    cr_assert(process.outcome == CLI_TIMED_OUT);
    close(ends[1]);
    alarm(30);
    char byte;
    cr_assert(read(ends[0], &byte, 1) == 0);
}

Test(process, several_end_in_their_own_order)
{
    cli_process processes[3] = {0};
    cr_assert(cli_process_start(&processes[0], &(cli_process_options){.argv = SHELL("sleep 99")}));
    cr_assert(cli_process_start(&processes[2], &(cli_process_options){.argv = SHELL("true")}));
    cr_assert(cli_process_wait_any(processes, 3) == &processes[2]);
    cr_assert(cli_process_succeeded(&processes[2]));
    cli_process_cancel(&processes[0]);
    cr_assert(processes[0].outcome == CLI_CANCELLED);
    cr_assert(cli_process_wait_any(processes, 3) == NULL);
}

Test(process, a_deferred_interrupt_cancels_the_child)
{
    cli_defer_interrupts();
    cli_process process =
        test_run((cli_process_options){.argv = SHELL("kill -TERM $PPID; sleep 99")});
    cr_assert(process.outcome == CLI_CANCELLED && cli_interrupted());
}

Test(process, a_missing_program_is_named, .init = cr_redirect_stderr)
{
    cli_process process;
    const char *const argv[] = {"./no-such-program", NULL};
    cr_assert(!cli_process_run(&process, &(cli_process_options){.argv = argv}));
    cr_assert_stderr_eq_str("whittle: cannot run ./no-such-program: No such file or directory\n");
}

static int print_variable(void *name)
{
    printf("%s", getenv(name));
    return 7;
}

static int crash(void *argument)
{
    (void)argument;
    return raise(SIGTERM);
}

Test(process, a_function_runs_like_a_program)
{
    cli_process process = test_run((cli_process_options){
        .function = print_variable,
        .argument = "NEW",
        .environment = (const char *const[]){"NEW=value", NULL},
    });
    cr_assert(process.outcome == CLI_EXITED && process.status == 7);
    cr_assert_str_eq(process.output, "value");
    process = test_run((cli_process_options){.function = crash});
    cr_assert(process.outcome == CLI_SIGNALLED && process.status == SIGTERM);
}
