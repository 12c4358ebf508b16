/* The first scan: one walk that checks every instruction, fills the id table and counts uses.
 *
 * It makes nodes for the preamble and the globals. Of the other sections and of functions it notes
 * the range of words, for ir/open.c, and of functions also enough to tell passes which to skip.
 * It checks lengths, enumerants, id ranges, single definition and the order of sections and
 * blocks, but not types.
 */
#include "ir/decode.h"

#include <string.h>

enum {
    SECTION_TRAITS = IR_IN_PREAMBLE | IR_IN_DEBUG | IR_IN_DECORATIONS,
    OUTLINE_TRAITS = IR_OUTLINE | IR_TERMINATOR | IR_MERGE,
    NEWEST_VERSION = 0x00010600
};

typedef enum place {
    AMONG_PARAMETERS,
    IN_BLOCK,
    BETWEEN_BLOCKS,
    BETWEEN_FUNCTIONS
} place;

/* Passed by value, so that the loops keep it in registers. */
typedef struct id_table {
    ir_id_entry *ids;
    uint32_t bound;
} id_table;

static inline ir_id_entry *entry_of(ir_module *module, id_table table, ir_id id)
{
    IR_REQUIRE(module, id < table.bound, "%%%u is past the id bound", id);
    return &table.ids[id];
}

static inline uint32_t length_of(const uint32_t *at)
{
    return *at >> SpvWordCountShift;
}

static inline uint32_t op_of(const uint32_t *at)
{
    return *at & SpvOpCodeMask;
}

/* After this, the instruction's words, its type and result among them, may be read. */
static inline const ir_op_info *check_extent(ir_module *module, const uint32_t *at,
                                             const uint32_t *end)
{
    if (op_of(at) >= IR_OP_LIMIT)
        ir_fail(module, WHITTLE_UNSUPPORTED, "the opcode %u is unknown", op_of(at));
    const ir_op_info *info = &ir_ops[op_of(at)];
    IR_REQUIRE(module,
               length_of(at) >= ir_leading_words(info) && length_of(at) <= (size_t)(end - at),
               "%s is cut short", ir_op_name(op_of(at)));
    return info;
}

__attribute__((noinline)) static void
count_uses_by_grammar(ir_module *module, uint32_t op, const uint32_t *operands, uint32_t count)
{
    id_table table = {module->ids, module->bound};
    uint32_t is_id[IR_MAX_INST_WORDS / 32 + 1];
    is_id[0] = 0;
    if (count > 32)
        memset(is_id, 0, (count / 32 + 1) * sizeof *is_id);
    ir_decode(module, op, operands, count, is_id);
    is_id[0] &= ~ir_first_counted_operand(op);
    for (uint32_t first = 0; first < count; first += 32) {
        for (uint32_t bits = is_id[first / 32]; bits; bits &= bits - 1)
            entry_of(module, table, operands[first + (uint32_t)__builtin_ctz(bits)])->uses++;
    }
}

/* Counts the uses in an instruction, and enters `def` for its result. */
__attribute__((always_inline)) static inline void scan_inst(ir_module *module, id_table table,
                                                            const uint32_t *at,
                                                            const ir_op_info *info, ir_inst *def)
{
    uint32_t leading = ir_leading_words(info);
    uint32_t count = length_of(at) - leading;
    const uint32_t *operands = at + leading;
    if (info->traits & IR_HAS_RESULT) {
        ir_id_entry *entry = entry_of(module, table, operands[-1]);
        IR_REQUIRE(module, !entry->def, "%%%u is defined twice", operands[-1]);
        entry->def = def;
        if (info->traits & IR_HAS_TYPE)
            entry_of(module, table, at[1])->uses++;
    }
    if (!ir_is_plain(module, info, operands, count)) {
        count_uses_by_grammar(module, op_of(at), operands, count);
        return;
    }
    uint32_t bits = ir_plain_mask(info, count) & ~ir_first_counted_operand(op_of(at));
    for (; bits; bits &= bits - 1)
        entry_of(module, table, operands[__builtin_ctz(bits)])->uses++;
}

static inline ir_inst *add_node(ir_module *module, id_table table, const uint32_t *at,
                                const ir_op_info *info, ir_section_kind kind)
{
    ir_inst *inst = ir_new(module, ir_inst, 1);
    ir_read_inst(module, inst, at, NULL);
    ir_link_before(inst, &module->sections[kind].head);
    scan_inst(module, table, at, info, inst);
    return inst;
}

static void note_import(ir_module *module, const ir_inst *import)
{
    const char *name = ir_string(module, import, 0);
    const ir_set_info *set = ir_find_set(name);
    if (!set)
        ir_fail(module, WHITTLE_UNSUPPORTED, "the instruction set of %%%u is unknown",
                import->result);
    module->has_literal_ext_set |= set->instructions.count > 0;
    module->has_debug_info |= set->kind == IR_SET_DEBUG_INFO;
}

static const uint32_t *scan_preamble(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    id_table table = {module->ids, module->bound};
    uint32_t memory_models = 0;
    for (; at < end; at += length_of(at)) {
        const ir_op_info *info = check_extent(module, at, end);
        if (!(info->traits & IR_IN_PREAMBLE))
            break;
        const ir_inst *inst = add_node(module, table, at, info, IR_PREAMBLE);
        if (inst->op == SpvOpCapability && inst->operands[0] < 64)
            module->low_capabilities |= UINT64_C(1) << inst->operands[0];
        else if (inst->op == SpvOpExtInstImport)
            note_import(module, inst);
        memory_models += inst->op == SpvOpMemoryModel;
        module->is_shader |=
            inst->op == SpvOpMemoryModel && inst->operands[1] != SpvMemoryModelOpenCL;
    }
    if (at < end && !(ir_ops[op_of(at)].traits & IR_KNOWN))
        ir_fail(module, WHITTLE_UNSUPPORTED, "the opcode %u is unknown", op_of(at));
    IR_REQUIRE(module, memory_models == 1, "it has %u memory models", memory_models);
    /* Other capabilities imply Shader, but then the memory model shows it. */
    module->is_shader |= (module->low_capabilities >> SpvCapabilityShader) & 1;
    return at;
}

static void note_group_targets(ir_module *module, id_table table, const uint32_t *at)
{
    uint32_t stride = op_of(at) == SpvOpGroupMemberDecorate ? 2 : 1;
    for (uint32_t word = 2; word < length_of(at); word += stride)
        entry_of(module, table, at[word])->annotated = 1;
}

static const uint32_t *scan_closed_section(ir_module *module, const uint32_t *at,
                                           const uint32_t *end, ir_section_kind kind,
                                           uint32_t trait)
{
    id_table table = {module->ids, module->bound};
    module->sections[kind].begin = at;
    for (; at < end; at += length_of(at)) {
        const ir_op_info *info = check_extent(module, at, end);
        if (!(info->traits & trait))
            break;
        scan_inst(module, table, at, info, &module->closed);
        if (info->traits & IR_ANNOTATES)
            entry_of(module, table, at[1])->annotated = 1;
        else if (op_of(at) == SpvOpString)
            module->has_strings = true;
        else if (op_of(at) == SpvOpGroupDecorate || op_of(at) == SpvOpGroupMemberDecorate)
            note_group_targets(module, table, at);
    }
    module->sections[kind].end = at;
    return at;
}

/* The width of a switch's literals follows its selector's type. */
static void note_wide_type(ir_module *module, const ir_inst *type)
{
    if (type->operands[0] > 64 || module->wide_types[1])
        ir_fail(module, WHITTLE_UNSUPPORTED, "it has an integer type of %u bits",
                type->operands[0]);
    module->wide_types[module->wide_types[0] != 0] = type->result;
    module->closed_wide.type = type->result;
}

static const uint32_t *scan_globals(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    id_table table = {module->ids, module->bound};
    for (; at < end && op_of(at) != SpvOpFunction; at += length_of(at)) {
        const ir_op_info *info = check_extent(module, at, end);
        IR_REQUIRE(module, !(info->traits & (SECTION_TRAITS | OUTLINE_TRAITS)),
                   "%s is out of place", ir_op_name(op_of(at)));
        const ir_inst *inst = add_node(module, table, at, info, IR_GLOBALS);
        if (inst->op == SpvOpTypeInt && inst->operands[0] > 32)
            note_wide_type(module, inst);
    }
    return at;
}

ir_function *ir_link_function(ir_module *module)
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
    ir_read_inst(module, &function->head.label, at, &function->head);
    module->ids[ir_function_id(function)].def = &function->head.label;
}

static bool merge_fits_branch(const uint32_t *merge, const uint32_t *end)
{
    const uint32_t *branch = merge + length_of(merge);
    uint32_t other = op_of(merge) == SpvOpLoopMerge ? SpvOpBranch : SpvOpSwitch;
    return branch < end && (op_of(branch) == SpvOpBranchConditional || op_of(branch) == other);
}

/* Sees each instruction that shapes a function or lies outside a block. Returns the place after. */
static inline place scan_outline(ir_module *module, const uint32_t *at, const uint32_t *end,
                                 place where)
{
    uint32_t op = op_of(at);
    uint32_t traits = ir_ops[op].traits;
    ir_function *function = module->last_function;
    if (where == IN_BLOCK) {
        if (traits & IR_TERMINATOR) {
            function->ended_in_return = op == SpvOpReturn || op == SpvOpReturnValue;
            function->return_count += function->ended_in_return;
            return BETWEEN_BLOCKS;
        }
        function->loop_count += op == SpvOpLoopMerge;
        function->call_count += op == SpvOpFunctionCall;
        if (op == SpvOpFunctionCall || ((traits & IR_MERGE) && merge_fits_branch(at, end)))
            return IN_BLOCK;
    } else if (where == BETWEEN_FUNCTIONS) {
        if (op == SpvOpFunction) {
            begin_function(module, at, end);
            return AMONG_PARAMETERS;
        }
        if (!(traits & (SECTION_TRAITS | OUTLINE_TRAITS | IR_TYPE | IR_CONSTANT)))
            return where;
    } else if (op == SpvOpLabel) {
        function->block_count++;
        return IN_BLOCK;
    } else if (op == SpvOpFunctionEnd) {
        return BETWEEN_FUNCTIONS;
    } else if (op == SpvOpLine || op == SpvOpNoLine ||
               (op == SpvOpFunctionParameter && where == AMONG_PARAMETERS)) {
        return where;
    }
    ir_fail(module, WHITTLE_MALFORMED, "%s is out of place", ir_op_name(op));
}

static void scan_functions(ir_module *module, const uint32_t *at, const uint32_t *end)
{
    id_table table = {module->ids, module->bound};
    bool has_wide_types = module->wide_types[0] != 0;
    place where = BETWEEN_FUNCTIONS;
    for (; at < end; at += length_of(at)) {
        const ir_op_info *info = check_extent(module, at, end);
        bool is_wide = has_wide_types && (info->traits & IR_HAS_TYPE) &&
                       (at[1] == module->wide_types[0] || at[1] == module->wide_types[1]);
        scan_inst(module, table, at, info, is_wide ? &module->closed_wide : &module->closed);
        if (where != IN_BLOCK ||
            (info->traits & (OUTLINE_TRAITS | SECTION_TRAITS | IR_TYPE | IR_CONSTANT)))
            where = scan_outline(module, at, end, where);
    }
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
    for (; at < end; at += length_of(at)) {
        uint32_t leading = ir_leading_words(check_extent(module, at, end));
        ir_id result = leading > 1 ? at[leading - 1] : 0;
        if (result >= bound && result < module->input_bound)
            bound = result + 1;
    }
    return bound;
}

static void check_all_defined(ir_module *module)
{
    IR_REQUIRE(module, !module->ids[0].def, "%%0 is defined");
    for (ir_id id = 0; id < module->bound; id++) {
        const ir_id_entry *entry = &module->ids[id];
        IR_REQUIRE(module, (entry->def != NULL) | !(entry->uses | entry->annotated),
                   "%%%u is not defined", id);
    }
}

void ir_parse(ir_module *module, const uint32_t *words, size_t word_count)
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
    at = scan_closed_section(module, at, end, IR_DEBUG, IR_IN_DEBUG);
    at = scan_closed_section(module, at, end, IR_DECORATIONS, IR_IN_DECORATIONS);
    at = scan_globals(module, at, end);
    scan_functions(module, at, end);
    check_all_defined(module);
}
