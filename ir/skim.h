/* The first scan's fast way through runs of plain instructions. For ir/ alone. */
#ifndef IR_SKIM_H
#define IR_SKIM_H

#include "ir/module.h"

typedef struct ir_skimmer {
    uint32_t refused;     /* traits that end a run */
    uint32_t last_traits; /* after a terminator, and only then, comes a label */
    uint32_t counts[(IR_LINE >> IR_COUNTED_SHIFT) + 1];
} ir_skimmer;

/* Scans instructions from `at` on, and returns the first that it leaves to the caller. */
const uint32_t *ir_skim(ir_module *module, ir_skimmer *skimmer, const uint32_t *at,
                        const uint32_t *end);

/* The same for the names or decorations of the section with this trait. */
const uint32_t *ir_skim_annotations(ir_module *module, uint32_t trait, const uint32_t *at,
                                    const uint32_t *end);

static inline void ir_count(ir_skimmer *skimmer, uint32_t traits)
{
    skimmer->last_traits = traits;
    skimmer->counts[traits >> IR_COUNTED_SHIFT]++;
}

/* How many instructions had a trait since this was last asked. */
static inline uint32_t ir_take_count(ir_skimmer *skimmer, uint32_t trait)
{
    uint32_t count = skimmer->counts[trait >> IR_COUNTED_SHIFT];
    skimmer->counts[trait >> IR_COUNTED_SHIFT] = 0;
    return count;
}

static inline ir_id_entry *ir_scanned_entry(ir_module *module, ir_id id)
{
    IR_REQUIRE(module, id < module->bound, "%%%u is past the id bound", id);
    return &module->ids[id];
}

/* The word before a result is its type. Where it is the opcode's instead, a chance match does no
 * harm, as such a result is no selector. */
static inline void ir_scan_result(ir_module *module, ir_id_entry *entry, const uint32_t *result,
                                  ir_inst *def)
{
    IR_REQUIRE(module, !entry->def, "%%%u is defined twice", *result);
    bool is_wide = module->wide_types[0] &&
                   (result[-1] == module->wide_types[0] || result[-1] == module->wide_types[1]);
    entry->def = is_wide ? &module->closed_wide : def;
}

#endif
