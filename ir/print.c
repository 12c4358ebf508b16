/* A plain printer, for the verifier's messages and for debugging. */
#include "ir/inspect.h"

#include <stdarg.h>

typedef struct line {
    char *text;
    size_t size, used;
} line;

__attribute__((format(printf, 2, 3))) static void append(line *out, const char *format, ...)
{
    if (out->used >= out->size)
        return;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out->text + out->used, out->size - out->used, format, arguments);
    va_end(arguments);
    out->used += length > 0 ? (size_t)length : 0;
}

void ir_format(const ir_inst *inst, char *text, size_t size)
{
    line out = {.size = size};
    out.text = text;
    if (inst->result)
        append(&out, "%%%u = ", inst->result);
    append(&out, "%s", ir_op_name(inst->op));
    if (inst->type)
        append(&out, " %%%u", inst->type);
    for (uint32_t index = 0; index < inst->count; index++)
        append(&out, " %s%u", ir_operand_is_id(inst, index) ? "%" : "", inst->operands[index]);
}

static void print_inst(const ir_inst *inst, int indent, FILE *stream)
{
    char text[1024];
    ir_format(inst, text, sizeof text);
    (void)fprintf(stream, "%*s%s\n", indent, "", text);
}

void ir_print_function(ir_function *function, FILE *stream)
{
    ir_function_open(function);
    for (ir_block *block = &function->head; block; block = block->next) {
        print_inst(&block->label, 0, stream);
        ir_for_each_inst(inst, block)
            print_inst(inst, 4, stream);
    }
}

void ir_print(ir_module *module, FILE *stream)
{
    for (ir_section_kind kind = IR_PREAMBLE; kind < IR_SECTION_COUNT; kind++) {
        ir_for_each_in_list(inst, ir_section_list(module, kind))
            print_inst(inst, 0, stream);
    }
    ir_for_each_function(function, module)
        ir_print_function(function, stream);
}
