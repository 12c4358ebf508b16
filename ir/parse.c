/* The first scan: one walk that checks every instruction, fills the id table and counts uses.
 *
 * It makes nodes for the preamble alone. Of the other sections and of functions it notes the range
 * of words, for ir/open.c, and enough to tell passes what they can skip. It checks lengths,
 * enumerants, id ranges, single definition and the order of sections and blocks, but not types.
 *
 * Runs of plain instructions go through ir/skim.c. This file takes the others, one at a time.
 */
#include "ir/decode.h"
#include "ir/skim.h"

#include <string.h>

enum {
    SECTION_TRAITS = IR_IN_PREAMBLE | IR_IN_DEBUG | IR_IN_DECORATIONS,
    NOT_IN_BLOCKS = SECTION_TRAITS | IR_TYPE | IR_CONSTANT | IR_FRAME,
    ONLY_IN_FUNCTIONS = IR_FRAME | IR_CODE | IR_TERMINATOR | IR_CALL,
    NEWEST_VERSION = 0x00010600
};

typedef enum place {
    AMONG_PARAMETERS,
    IN_BODY,
    BETWEEN_FUNCTIONS
} place;

/* After this, the instruction's words, its type and result among them, may be read. */
IR_HOT static uint32_t checked_traits(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    if (ir_op_at(at) >= IR_OP_LIMIT || !ir_ops[ir_op_at(at)].traits)
        ir_fail(module, WHITTLE_UNSUPPORTED, "the opcode %u is unknown", ir_op_at(at));
    const ir_op_info *info = &ir_ops[ir_op_at(at)];
    IR_REQUIRE(module, ir_length_at(at) >= info->leading && ir_length_at(at) <= (size_t)(end - at),
               "%s is cut short", ir_op_name(ir_op_at(at)));
    return info->traits;
}

IR_HOT static void count_uses(ir_module *module, const uint32_t *words, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        ir_scanned_entry(module, words[__builtin_ctz(mask)])->uses++;
}

IR_HOT static void count_uses_by_grammar(ir_module *module, const uint32_t *at)
{
    const ir_op_info *info = &ir_ops[ir_op_at(at)];
    uint32_t count = ir_length_at(at) - info->leading;
    uint32_t is_id[IR_MAX_INST_WORDS / 32 + 1];
    is_id[0] = 0;
    if (count > 32)
        memset(is_id, 0, (count / 32 + 1) * sizeof *is_id);
    ir_decode(module, ir_op_at(at), at + info->leading, count, is_id);
    is_id[0] &= ~ir_first_counted_operand(ir_op_at(at));
    for (uint32_t first = 0; first < count; first += 32)
        count_uses(module, at + info->leading + first, is_id[first / 32]);
    count_uses(module, at + 1, info->traits & IR_HAS_TYPE);
}

IR_HOT static void scan_inst(ir_module *module, const uint32_t *at)
{
    const ir_op_info *info = &ir_ops[ir_op_at(at)];
    if (ir_words_are_plain(module, info, at))
        count_uses(module, at, ir_plain_uses(info, ir_length_at(at)));
    else
        count_uses_by_grammar(module, at);
    if (info->traits & IR_ANNOTATES)
        ir_scanned_entry(module, at[1])->annotated = 1;
    else if (info->traits & IR_HAS_RESULT)
        ir_scan_result(module, ir_scanned_entry(module, at[info->result_word]),
                       at + info->result_word, &module->closed);
}

static void note_import(ir_module *module, const ir_inst *import)
{
    const char *name = ir_string(module, import, 0);
    const ir_set_info *set = ir_find_set(name);
    if (!set)
        ir_fail(module, WHITTLE_UNSUPPORTED, "the instruction set of %%%u is unknown",
                import->result);
    module->has_literal_ext_set |= set->instructions.count > 0;
    if (set->kind == IR_SET_DEBUG_INFO)
        module->has_debug_info = module->has_lines = true;
}

static const uint32_t *scan_preamble(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    uint32_t memory_models = 0;
    for (; at < end && (checked_traits(module, at, end) & IR_IN_PREAMBLE); at += ir_length_at(at)) {
        ir_inst *inst = ir_new(module, ir_inst, 1);
        ir_read_inst(module, inst, at, NULL);
        ir_link_before(inst, &module->sections[IR_PREAMBLE].head);
        ir_for_each_id_operand(index, inst)
            ir_scanned_entry(module, inst->operands[index])->uses++;
        if (inst->op == SpvOpCapability && inst->operands[0] < 64) {
            module->low_capabilities |= UINT64_C(1) << inst->operands[0];
        } else if (inst->op == SpvOpExtInstImport) {
            ir_scan_result(module, ir_scanned_entry(module, at[1]), at + 1, inst);
            note_import(module, inst);
        } else if (inst->op == SpvOpMemoryModel) {
            memory_models++;
            module->is_shader = inst->operands[1] != SpvMemoryModelOpenCL;
        }
    }
    IR_REQUIRE(module, memory_models == 1, "it has %u memory models", memory_models);
    /* Other capabilities imply Shader, but then the memory model shows it. */
    module->is_shader |= (module->low_capabilities >> SpvCapabilityShader) & 1;
    return at;
}

static void note_group_targets(ir_module *module, const uint32_t *at)
{
    module->has_groups = true;
    uint32_t stride = ir_op_at(at) == SpvOpGroupMemberDecorate ? 2 : 1;
    for (uint32_t word = 2; word < ir_length_at(at); word += stride)
        ir_scanned_entry(module, at[word])->annotated = 1;
}

IR_HOT static const uint32_t *scan_annotations(ir_module *module, const uint32_t *at,
                                               const uint32_t *end, ir_section_kind kind,
                                               uint32_t trait)
{
    module->sections[kind].begin = at;
    while ((at = ir_skim_annotations(module, trait, at, end)) < end &&
           (checked_traits(module, at, end) & trait)) {
        scan_inst(module, at);
        if (ir_op_at(at) == SpvOpGroupDecorate || ir_op_at(at) == SpvOpGroupMemberDecorate)
            note_group_targets(module, at);
        at += ir_length_at(at);
    }
    return module->sections[kind].end = at;
}

/* The width of a switch's literals follows its selector's type. */
static void note_wide_type(ir_module *module, ir_id type, uint32_t width)
{
    if (width > 64 || module->wide_types[1])
        ir_fail(module, WHITTLE_UNSUPPORTED, "it has an integer type of %u bits", width);
    module->wide_types[module->wide_types[0] != 0] = type;
    module->closed_wide.type = type;
}

static const uint32_t *scan_globals(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    ir_skimmer skimmer = {.refused = SECTION_TRAITS | ONLY_IN_FUNCTIONS};
    const uint32_t *begin = at;
    while ((at = ir_skim(module, &skimmer, at, end)) < end && ir_op_at(at) != SpvOpFunction) {
        IR_REQUIRE(module, !(checked_traits(module, at, end) & skimmer.refused),
                   "%s is out of place", ir_op_name(ir_op_at(at)));
        scan_inst(module, at);
        if (ir_op_at(at) == SpvOpTypeInt && at[2] > 32)
            note_wide_type(module, at[1], at[2]);
        at += ir_length_at(at);
    }
    module->sections[IR_GLOBALS].begin = begin;
    return module->sections[IR_GLOBALS].end = at;
}

IR_HOT ir_function *ir_link_function(ir_module *module)
{
    ir_function *function = ir_new(module, ir_function, 1);
    *function = (ir_function){
        .head = {.next = &function->tail,
                 .function = function,
                 .reachable = true,
                 .dom_end = UINT32_MAX},
        .tail = {.prev = &function->head, .function = function},
        .prev = module->last_function,
        .module = module,
    };
    *(function->prev ? &function->prev->next : &module->first_function) = function;
    module->last_function = function;
    return function;
}

static void begin_function(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    if (module->last_function)
        module->last_function->end = at;
    ir_function *function = ir_link_function(module);
    function->begin = at;
    function->end = end;
    ir_read_head(module, at, &function->head);
}

static void end_function(ir_function *function, ir_skimmer *skimmer)
{
    function->block_count = ir_take_count(skimmer, IR_LABEL);
    function->return_count = ir_take_count(skimmer, IR_RETURN);
    function->loop_count = ir_take_count(skimmer, IR_LOOP);
    function->call_count = ir_take_count(skimmer, IR_CALL);
    function->ended_in_return = skimmer->last_traits & IR_RETURN;
}

/* Checks that an instruction may stand where it does, and returns the place after it. */
static place scan_outline(ir_module *module, ir_skimmer *skimmer, const uint32_t *at,
                          const uint32_t *end, place where)
{
    uint32_t op = ir_op_at(at);
    uint32_t traits = ir_ops[op].traits;
    module->has_lines |= (traits & IR_LINE) != 0;
    bool in_block = where == IN_BODY && !(skimmer->last_traits & IR_TERMINATOR);
    if (where == BETWEEN_FUNCTIONS) {
        if (op == SpvOpFunction) {
            begin_function(module, at, end);
            skimmer->last_traits = 0;
            return AMONG_PARAMETERS;
        }
        if (!(traits & (NOT_IN_BLOCKS | ONLY_IN_FUNCTIONS)))
            return where;
    } else if (in_block ? !(traits & (NOT_IN_BLOCKS | IR_LABEL)) : op == SpvOpLabel) {
        ir_count(skimmer, traits);
        return IN_BODY;
    } else if (op == SpvOpFunctionEnd && !in_block) {
        end_function(module->last_function, skimmer);
        return BETWEEN_FUNCTIONS;
    } else if ((traits & IR_LINE) || (op == SpvOpFunctionParameter && where == AMONG_PARAMETERS)) {
        return where;
    }
    ir_fail(module, WHITTLE_MALFORMED, "%s is out of place", ir_op_name(op));
}

static void scan_functions(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    ir_skimmer skimmer = {.refused = NOT_IN_BLOCKS};
    place where = BETWEEN_FUNCTIONS;
    while (at < end) {
        checked_traits(module, at, end);
        scan_inst(module, at);
        where = scan_outline(module, &skimmer, at, end, where);
        at += ir_length_at(at);
        if (where == IN_BODY)
            at = ir_skim(module, &skimmer, at, end);
    }
    module->has_lines |= ir_take_count(&skimmer, IR_LINE) > 0;
    IR_REQUIRE(module, where == BETWEEN_FUNCTIONS, "the last function has no end");
}

static void check_header(ir_module *module, const uint32_t *words, size_t word_count)
{
    IR_REQUIRE(module, word_count >= IR_HEADER_WORDS, "it is shorter than a SPIR-V header");
    IR_REQUIRE(module, words[0] != __builtin_bswap32(SpvMagicNumber), "its bytes are swapped");
    IR_REQUIRE(module, words[0] == SpvMagicNumber, "it lacks SPIR-V's magic number");
    if (words[1] < 0x00010000 || words[1] > NEWEST_VERSION || (words[1] & 0xff) || words[4])
        ir_fail(module, WHITTLE_UNSUPPORTED, "version 0x%08x with schema %u is unknown", words[1],
                words[4]);
    if (word_count > IR_MAX_MODULE_WORDS)
        ir_fail(module, WHITTLE_LIMIT, "it is larger than %u MiB", IR_MAX_MODULE_WORDS >> 18);
    if (words[3] > IR_MAX_ID_BOUND)
        ir_fail(module, WHITTLE_LIMIT, "its id bound %u is above %u", words[3], IR_MAX_ID_BOUND);
}

/* The header's bound may be far above every id, and must not size the table then. */
static uint32_t needed_bound(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    uint32_t bound = 1;
    if (module->input_bound <= (size_t)(end - at))
        return module->input_bound > bound ? module->input_bound : bound;
    for (; at < end; at += ir_length_at(at)) {
        checked_traits(module, at, end);
        ir_id result = ir_result_at(at);
        if (result >= bound && result < module->input_bound)
            bound = result + 1;
    }
    return bound;
}

/* Without branches, since which ids are unassigned cannot be predicted. */
static void check_ids(ir_module *module)
{
    const ir_id_entry *end = module->ids + module->bound;
    uint32_t undefined = 0;
    for (const ir_id_entry *entry = module->ids; entry < end; entry++)
        undefined |= (entry->uses | entry->annotated) & -(uint32_t)(entry->def == NULL);
    IR_REQUIRE(module, !module->ids[0].def, "%%0 is defined");
    for (const ir_id_entry *entry = module->ids; undefined && entry < end; entry++)
        IR_REQUIRE(module, entry->def || !(entry->uses | entry->annotated), "%%%td is not defined",
                   entry - module->ids);
}

IR_HOT void ir_parse(ir_module *module, const uint32_t *words, size_t word_count)
{
    check_header(module, words, word_count);
    const uint32_t *at = words + IR_HEADER_WORDS;
    const uint32_t *end = words + word_count;
    module->spirv_version = words[1];
    module->generator = words[2];
    module->input_bound = words[3];
    module->word_count = word_count;
    module->bound = needed_bound(module, at, end);
    module->id_capacity = module->bound + module->bound / 4 + 16;
    module->ids = ir_allocate(module, module->id_capacity * sizeof *module->ids);
    memset(module->ids, 0, module->bound * sizeof *module->ids);
    for (ir_section *section = module->sections; section < module->sections + IR_SECTION_COUNT;
         section++)
        section->head.prev = section->head.next = &section->head;

    at = scan_preamble(module, at, end);
    at = scan_annotations(module, at, end, IR_DEBUG, IR_IN_DEBUG);
    at = scan_annotations(module, at, end, IR_DECORATIONS, IR_IN_DECORATIONS);
    at = scan_globals(module, at, end);
    scan_functions(module, at, end);
    check_ids(module);
}
