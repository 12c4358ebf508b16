/* What a kind of transformation is. Each has a file in transformations/ and a row in catalog.c. */
#ifndef PASSES_FUZZ_TRANSFORMATION_H
#define PASSES_FUZZ_TRANSFORMATION_H

#include "passes/fuzz/values.h"

typedef enum fuzz_field_type {
    FUZZ_ID,
    FUZZ_POSITION,
    FUZZ_NUMBER,
    FUZZ_CHOICE
} fuzz_field_type;

typedef struct fuzz_field_info {
    const char *name; /* NULL after the last */
    fuzz_field_type type;
    const char *const *choices; /* ends with NULL */
} fuzz_field_info;

typedef struct fuzz_kind {
    whittle_description description;
    fuzz_field_info fields[FUZZ_MAX_FIELDS];

    /* How many ids, from the record's `fresh` on, it gives to instructions of its own. Types,
     * constants and copied code get those that follow. 0 if it never makes an id. */
    uint32_t fresh_count;

    fuzz_site site;
    uint32_t weight;                   /* how often it is tried */
    const struct fuzz_kind *follow_up; /* is usually tried next, at the focus */

    /* Fills the fields, but for the choices, which are drawn already. `at` is no label, and its
     * block has a node. It need not find something that applies, and must not edit. */
    void (*propose)(fuzzer *fuzz, ir_inst *at, fuzz_field *fields);

    /* Must be safe on any fields, draw no random number, and not edit. */
    bool (*applicable)(fuzzer *fuzz, const fuzz_field *fields);
    void (*apply)(fuzzer *fuzz, const fuzz_field *fields);
} fuzz_kind;

/* NULL past the last one. */
const fuzz_kind *fuzz_kind_at(size_t index);

uint32_t fuzz_field_count(const fuzz_kind *kind);
uint32_t fuzz_choice_count(const fuzz_field_info *field);

extern const char *const fuzz_truth_values[];

/* The follow-ups. */
extern const fuzz_kind fuzz_obscure_constant, fuzz_replace_with_synonym, fuzz_replace_irrelevant;

#endif
