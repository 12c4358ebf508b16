/* Damages a module by its instructions and ids. Most changes put like for like, such as a label for
 * a label, since only those get past the parser and the verifier to the code behind them. */
#include "tests/hardening/targets/target.h"

#include "ir/module.h"

enum {
    MAX_WORDS = TARGET_MAX_INPUT / sizeof(uint32_t),
    TRIES = 64,
    NEARBY = 24 /* instructions */
};

typedef struct mutation {
    target_input *input;
    uint64_t *random;
    uint32_t *words;
    uint16_t starts[MAX_WORDS + 1]; /* of each instruction, and of what follows the last */
    size_t count;
} mutation;

static const ir_op_info *info_of(const uint32_t *inst)
{
    return &ir_ops[(*inst & SpvOpCodeMask) % IR_OP_LIMIT];
}

static uint32_t length_of(const uint32_t *inst)
{
    return *inst >> SpvWordCountShift;
}

static void find_instructions(mutation *state)
{
    size_t word_count = state->input->size / sizeof(uint32_t);
    size_t at = IR_HEADER_WORDS;
    for (state->count = 0; at < word_count; at += length_of(state->words + at)) {
        const uint32_t *inst = state->words + at;
        if (!length_of(inst) || length_of(inst) < info_of(inst)->leading ||
            length_of(inst) > word_count - at)
            break;
        state->starts[state->count++] = at;
    }
    state->starts[state->count] = at;
}

static uint32_t *inst_at(const mutation *state, size_t index)
{
    return state->words + state->starts[index];
}

/* Half of the time, one that stands shortly before `index`, and so is likely to dominate it. */
static size_t pick_other(mutation *state, size_t index)
{
    if (target_pick(state->random, 2))
        return target_pick(state->random, state->count);
    return index - target_pick(state->random, index < NEARBY ? index : NEARBY);
}

/* Control flow is a small part of a module, and the larger part of what can go wrong. */
static size_t pick_instruction(mutation *state)
{
    bool wants_flow = target_pick(state->random, 4) == 0;
    for (size_t tries = 1;; tries++) {
        size_t index = target_pick(state->random, state->count);
        if (!wants_flow || tries == TRIES ||
            (info_of(inst_at(state, index))->traits & (IR_TERMINATOR | IR_MERGE)))
            return index;
    }
}

static ir_id result_of(const uint32_t *inst)
{
    const ir_op_info *info = info_of(inst);
    return info->traits & IR_HAS_RESULT ? inst[info->leading - 1] : 0;
}

/* Equal for values of one type, for types, and for labels and the like. */
static uint32_t kind_of(const uint32_t *inst)
{
    uint32_t traits = info_of(inst)->traits;
    return traits & IR_HAS_TYPE ? inst[1] : ~(traits & IR_TYPE);
}

static void replace_id(mutation *state, size_t index, uint32_t *word, bool by_like)
{
    const uint32_t *def = NULL;
    for (size_t other = 0; by_like && !def && other < state->count; other++)
        def = result_of(inst_at(state, other)) == *word ? inst_at(state, other) : NULL;
    for (size_t tries = 0; tries < TRIES; tries++) {
        const uint32_t *other = inst_at(state, pick_other(state, index));
        if (result_of(other) && (!def || kind_of(def) == kind_of(other))) {
            *word = result_of(other);
            return;
        }
    }
}

static void replace_opcode(mutation *state, uint32_t *inst)
{
    const ir_op_info *info = info_of(inst);
    for (size_t tries = 0; tries < TRIES; tries++) {
        uint32_t op = target_pick(state->random, tries % 4 ? SpvOpPtrDiff + 1 : IR_OP_LIMIT);
        if ((ir_ops[op].traits & IR_KNOWN) && ir_ops[op].leading == info->leading &&
            length_of(inst) - ir_ops[op].plain_min < ir_ops[op].plain_span) {
            *inst = length_of(inst) << SpvWordCountShift | op;
            return;
        }
    }
}

static uint32_t odd_number(uint64_t *random)
{
    uint32_t power = UINT32_C(1) << target_pick(random, 32);
    const uint32_t numbers[] = {
        0, target_pick(random, 5), target_pick(random, 66), power, power - 1, UINT32_MAX};
    return numbers[target_pick(random, sizeof numbers / sizeof *numbers)];
}

static void splice_words(mutation *state, const uint32_t *at, size_t removed, const uint32_t *words,
                         size_t count)
{
    target_splice(state->input, (at - state->words) * sizeof *at, removed * sizeof *at, words,
                  count * sizeof *at);
}

static void change_word(mutation *state, size_t index)
{
    uint32_t *inst = inst_at(state, index);
    uint32_t length = length_of(inst);
    if (length < 2)
        return;
    uint32_t *word = inst + 1 + target_pick(state->random, length - 1);
    if (*word == result_of(inst))
        word = inst + length - 1;
    uint32_t last = inst[length - 1];
    switch (target_pick(state->random, 12)) {
    case 0:
    case 1:
        *word = odd_number(state->random);
        break;
    case 2:
        inst[length - 1] = *word;
        *word = last;
        break;
    case 3:
        *inst -= 1 << SpvWordCountShift;
        splice_words(state, inst + length - 1, 1, inst, 0);
        break;
    case 4:
        *inst += 1 << SpvWordCountShift;
        splice_words(state, inst + length, 0, word, 1);
        break;
    default:
        replace_id(state, index, word, target_pick(state->random, 4));
    }
}

/* Its uses go to another value, since the parser refuses an id that is not defined. */
static void drop(mutation *state, size_t index)
{
    uint32_t *inst = inst_at(state, index);
    ir_id result = result_of(inst);
    ir_id other = result;
    if (result)
        replace_id(state, index, &other, true);
    for (size_t user = 0; result && user < state->count; user++) {
        uint32_t *words = inst_at(state, user);
        for (uint32_t word = 1; word < length_of(words); word++)
            words[word] = words[word] == result ? other : words[word];
    }
    splice_words(state, inst, length_of(inst), inst, 0);
}

static void copy(mutation *state, size_t index, bool moves)
{
    uint32_t *inst = inst_at(state, index);
    uint32_t length = length_of(inst);
    uint32_t *place = inst_at(state, pick_other(state, index));
    size_t size = state->input->size;
    splice_words(state, place, 0, inst, length);
    if (state->input->size == size)
        return;
    if (moves)
        splice_words(state, place <= inst ? inst + length : inst, length, inst, 0);
    else if (result_of(place))
        place[info_of(place)->leading - 1] = state->words[3]++;
}

void target_mutate_module(target_input *input, uint64_t *random)
{
    mutation state = {.input = input, .random = random, .words = (uint32_t *)input->bytes};
    find_instructions(&state);
    if (!state.count)
        return;
    /* The targets take their choices from the generator's word. */
    if (target_pick(random, 2))
        state.words[2] = generator_random(random);

    size_t index = pick_instruction(&state);
    uint32_t *inst = inst_at(&state, index);
    const uint32_t *other = inst_at(&state, pick_instruction(&state));
    switch (target_pick(random, 16)) {
    case 0:
    case 1:
        replace_opcode(&state, inst);
        break;
    case 2:
        drop(&state, index);
        break;
    case 3:
    case 4:
        copy(&state, index, target_pick(random, 2));
        break;
    case 5:
        if (!result_of(inst) && !result_of(other))
            splice_words(&state, inst, length_of(inst), other, length_of(other));
        break;
    default:
        change_word(&state, index);
    }
}
