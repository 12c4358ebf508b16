/* has-chains CHAIN... FILE exits 0 if the module holds every chain. A chain is opcodes, such as
 * FMul:FAdd:Store, of instructions that each take the one before as an operand. */
#include "count_call.h"

#include "ir/module.h"

#include <string.h>

enum {
    MAX_WORDS = 1 << 20
};

typedef struct query {
    char **chains;
    int count;
    bool holds;
} query;

static bool uses_any(ir_module *module, const ir_inst *inst, const ir_map *ids)
{
    ir_for_each_id_operand(index, inst) {
        if (ir_map_get(ids, ir_arg(module, inst, index)))
            return true;
    }
    return false;
}

/* The results of the instructions with this opcode that use one of `before`; NULL if none does. */
static ir_map *extend(ir_module *module, const ir_map *before, const char *name)
{
    ir_map *results = ir_map_new(module);
    bool found = false;
    ir_for_each_function(function, module) {
        ir_for_each_block(block, function) {
            ir_for_each_inst(inst, block) {
                if (strcmp(ir_op_name(inst->op) + strlen("Op"), name) == 0 &&
                    (!before || uses_any(module, inst, before))) {
                    ir_map_set(results, inst->result, 1);
                    found = true;
                }
            }
        }
    }
    return found ? results : NULL;
}

static void answer(ir_module *module, void *context)
{
    query *asked = context;
    ir_open_all(module);
    for (int index = 0; index < asked->count; index++) {
        const ir_map *ends = NULL;
        for (const char *name; (name = strsep(&asked->chains[index], ":"));) {
            ends = extend(module, ends, name);
            if (!ends)
                return;
        }
    }
    asked->holds = true;
}

int main(int argc, char **argv)
{
    static uint32_t words[MAX_WORDS];
    count_call();
    FILE *file = argc > 2 ? fopen(argv[argc - 1], "rb") : NULL;
    if (!file)
        return 2;
    size_t count = fread(words, sizeof *words, MAX_WORDS, file);
    fclose(file);
    query asked = {argv + 1, argc - 2, false};
    char message[WHITTLE_MESSAGE_SIZE];
    ir_with_module(words, count, NULL, answer, &asked, message);
    return !asked.holds;
}
