/* The log as text. */
#include "fixture.h"

#include "tests/generator/generator.h"

#include <string.h>

static const char clean[] = "whittle-fuzz-log version=1 input=3f00c41d9e2b7a55\n"
                            "split-block at=%41+2 fresh=%910\n"
                            "add-dead-block block=%5 when=true fresh=%920\n"
                            "permute-phi phi=%9 first=0 second=4294967295\n";

static const char *reprint(const char *text)
{
    fuzz_log log;
    char message[WHITTLE_MESSAGE_SIZE];
    cr_assert(fuzz_parse_log(text, strlen(text), &log, message), "%s", message);
    test_keep(log.records);
    return test_keep(fuzz_print_log(&log));
}

static void assert_rejected(const char *text, const char *cause)
{
    fuzz_log log;
    char message[WHITTLE_MESSAGE_SIZE];
    cr_assert(!fuzz_parse_log(text, strlen(text), &log, message), "%s", text);
    cr_assert_null(log.records);
    test_assert_contains(message, cause);
}

Test(log, prints_as_it_was_read)
{
    cr_assert_str_eq(reprint(clean), clean);
}

Test(log, may_be_edited_by_hand)
{
    cr_assert_str_eq(reprint("\xef\xbb\xbf# A crash.\r\n\r\n"
                             "  Whittle-Fuzz-Log  version = 1\tinput=3F00C41D9E2B7A55 \r\n"
                             "SPLIT-BLOCK fresh=%910 At=%41+2 # needed\r"
                             "\tadd-dead-block\xc2\xa0"
                             "block=%5 when=True fresh=%920\n"
                             "permute-phi phi=%9 first=00 second=4294967295"),
                     clean);
}

Test(log, names_the_line_and_the_cause)
{
    assert_rejected(" \n", "empty");
    assert_rejected("split-block at=%1 fresh=%9", "line 1: this is no fuzz log");
    assert_rejected("\xff\xfew", "UTF-16");
    assert_rejected("whittle-fuzz-log version=2 input=0", "version 2, which needs a newer Whittle");
    assert_rejected("whittle-fuzz-log version=1 input=12", "16 hex digits");
    assert_rejected(LOG_HEADER "\nsplit-\x1bhair", "line 3: 'split-?hair' is no transformation");
    assert_rejected(LOG_HEADER "split-block at=%1", "lacks its field fresh");
    assert_rejected(LOG_HEADER "split-block at=%1 at=%1", "at is given twice");
    assert_rejected(LOG_HEADER "split-block to=%1", "has no field 'to'");
    assert_rejected(LOG_HEADER "split-block %1", "expected NAME=VALUE");
    assert_rejected(LOG_HEADER "split-block at=%4294967296", "at takes a position");
    assert_rejected(LOG_HEADER "move-block-down block=%1+1", "block takes an id");
    assert_rejected(LOG_HEADER "add-dead-block when=often", "one of false, true, not 'often'");
}

Test(log, may_have_100000_records_and_no_more)
{
    static const char record[] = "move-block-down block=%1\n";
    char *text = test_keep(calloc(100002, sizeof LOG_HEADER + sizeof record));
    char *end = stpcpy(text, LOG_HEADER);
    for (int count = 0; count < 100000; count++)
        end = stpcpy(end, record);
    cr_assert_eq(strlen(reprint(text)), (size_t)(end - text));
    stpcpy(end, record);
    assert_rejected(text, "line 100002: a log may have at most 100000 records");
}

Test(log, survives_damage)
{
    uint64_t random = 1;
    size_t accepted = 0;
    for (unsigned round = 0; round < 20000; round++) {
        size_t size = 1 + generator_random(&random) % (sizeof clean - 1);
        char *text = memcpy(cli_allocated(malloc(size)), clean, size);
        text[generator_random(&random) % size] = (char)generator_random(&random);
        fuzz_log log;
        char message[WHITTLE_MESSAGE_SIZE] = "";
        bool parsed = fuzz_parse_log(text, size, &log, message);
        cr_assert(parsed || *message);
        accepted += parsed;
        fuzz_log_free(&log);
        free(text);
    }
    cr_assert_gt(accepted, 0);
}
