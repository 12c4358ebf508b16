/* The validator's time grows with the square of a function's blocks: minutes for 5 MB. So this
 * joins each block to the one before, and turns phis into undefined values. Control flow that only
 * some versions allow stays as it is, for the validator to see. */
#include "cli/support/straighten.h"

#include "ir/module.h"

#include <string.h>

enum {
    UNDEF_WORDS = 3,
    FIRST_LOOP_CONTROLS = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask
};

static bool is_plain_terminator(const uint32_t *inst, uint32_t count)
{
    switch (inst[0] & SpvOpCodeMask) {
    case SpvOpBranchConditional:
        return count > 3 && inst[2] != inst[3]; /* 1.6 forbids equal targets */
    case SpvOpBranch:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpKill:
    case SpvOpUnreachable:
        return true;
    default:
        return false;
    }
}

static bool is_plain_merge(const uint32_t *inst, uint32_t count)
{
    uint32_t op = inst[0] & SpvOpCodeMask;
    return op == SpvOpSelectionMerge ||
           (op == SpvOpLoopMerge && count > 3 && !(inst[3] & ~FIRST_LOOP_CONTROLS));
}

cli_module cli_straighten(const cli_module *module)
{
    cli_module copy = cli_copy_module(module);
    uint32_t *next = copy.words + IR_HEADER_WORDS;
    bool lacks_terminator = false;
    const uint32_t *end = module->words + module->word_count;
    for (const uint32_t *inst = module->words + IR_HEADER_WORDS; inst < end;) {
        uint32_t op = inst[0] & SpvOpCodeMask;
        uint32_t count = inst[0] >> SpvWordCountShift;
        if (count == 0 || count > end - inst) /* assembly can spell out any word */
            break;
        if (is_plain_terminator(inst, count)) {
            lacks_terminator = true;
        } else if (op == SpvOpLabel && lacks_terminator) {
            lacks_terminator = false;
        } else if (op == SpvOpPhi && count >= UNDEF_WORDS) {
            next = mempcpy(next, inst, UNDEF_WORDS * sizeof *inst);
            next[-UNDEF_WORDS] = UNDEF_WORDS << SpvWordCountShift | SpvOpUndef;
        } else if (op != SpvOpName && !is_plain_merge(inst, count)) {
            if (op == SpvOpFunctionEnd && lacks_terminator) {
                *next++ = 1 << SpvWordCountShift | SpvOpUnreachable;
                lacks_terminator = false;
            }
            next = mempcpy(next, inst, count * sizeof *inst);
        }
        inst += count;
    }
    copy.word_count = (size_t)(next - copy.words);
    return copy;
}
