#version 450
// Every kind of buffer and member that --differs seeds. `packed` is valid only with scalar layout.
#extension GL_EXT_scalar_block_layout : require
layout(set = 0, binding = 2, scalar) buffer Out { float near; vec3 packed[2]; float sums[]; };
layout(set = 2, binding = 1) uniform In { layout(row_major) mat2x3 matrix; double wide; } ins[2];
layout(push_constant) uniform Push { layout(offset = 8) uint count; };

void main()
{
    near = packed[1].z + 1e-5;
    sums[count] = ins[1].matrix[1][2] * float(ins[0].wide);
}
