/* The kinds of transformation. Logs name them, so their order is free to change. */
#include "passes/fuzz/transformation.h"

#include <string.h>
#include <strings.h>

extern const fuzz_kind fuzz_add_dead_block;
extern const fuzz_kind fuzz_split_block;
extern const fuzz_kind fuzz_outline_function;
extern const fuzz_kind fuzz_inline_call;
extern const fuzz_kind fuzz_merge_returns;
extern const fuzz_kind fuzz_add_dead_break;
extern const fuzz_kind fuzz_add_dead_continue;
extern const fuzz_kind fuzz_add_store;
extern const fuzz_kind fuzz_add_dead_call;
extern const fuzz_kind fuzz_add_dead_exit;
extern const fuzz_kind fuzz_wrap_in_selection;
extern const fuzz_kind fuzz_wrap_in_loop;
extern const fuzz_kind fuzz_add_copy_synonym;
extern const fuzz_kind fuzz_add_composite_synonym;
extern const fuzz_kind fuzz_add_variable_synonym;
extern const fuzz_kind fuzz_add_phi_synonym;
extern const fuzz_kind fuzz_add_identity_synonym;
extern const fuzz_kind fuzz_add_irrelevant_variable;
extern const fuzz_kind fuzz_swap_operands;
extern const fuzz_kind fuzz_swap_branch_arms;
extern const fuzz_kind fuzz_move_block_down;
extern const fuzz_kind fuzz_permute_phi;
extern const fuzz_kind fuzz_permute_parameters;
extern const fuzz_kind fuzz_set_control_hint;

static const fuzz_kind *const kinds[] = {
    &fuzz_add_dead_block,
    &fuzz_split_block,
    &fuzz_outline_function,
    &fuzz_inline_call,
    &fuzz_merge_returns,
    &fuzz_add_dead_break,
    &fuzz_add_dead_continue,
    &fuzz_add_store,
    &fuzz_add_dead_call,
    &fuzz_add_dead_exit,
    &fuzz_wrap_in_selection,
    &fuzz_wrap_in_loop,
    &fuzz_add_copy_synonym,
    &fuzz_add_composite_synonym,
    &fuzz_add_variable_synonym,
    &fuzz_add_phi_synonym,
    &fuzz_add_identity_synonym,
    &fuzz_replace_with_synonym,
    &fuzz_add_irrelevant_variable,
    &fuzz_replace_irrelevant,
    &fuzz_obscure_constant,
    &fuzz_swap_operands,
    &fuzz_swap_branch_arms,
    &fuzz_move_block_down,
    &fuzz_permute_phi,
    &fuzz_permute_parameters,
    &fuzz_set_control_hint,
};

const char *const fuzz_truth_values[] = {"false", "true", NULL};

const fuzz_kind *fuzz_kind_at(size_t index)
{
    return index < sizeof kinds / sizeof *kinds ? kinds[index] : NULL;
}

const whittle_description *fuzz_kind_description(size_t index)
{
    const fuzz_kind *kind = fuzz_kind_at(index);
    return kind ? &kind->description : NULL;
}

bool fuzz_find_kind(const char *name, size_t length, uint32_t *kind)
{
    for (*kind = 0; fuzz_kind_at(*kind); ++*kind) {
        const char *known = kinds[*kind]->description.name;
        if (strlen(known) == length && strncasecmp(known, name, length) == 0)
            return true;
    }
    return false;
}

uint32_t fuzz_field_count(const fuzz_kind *kind)
{
    uint32_t count = 0;
    while (count < FUZZ_MAX_FIELDS && kind->fields[count].name)
        count++;
    return count;
}

uint32_t fuzz_choice_count(const fuzz_field_info *field)
{
    uint32_t count = 0;
    while (field->choices && field->choices[count])
        count++;
    return count;
}
