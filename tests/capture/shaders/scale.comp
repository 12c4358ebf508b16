#version 450
// The early return gives the default passes something to change.
layout(constant_id = 1) const uint factor = 1;
layout(constant_id = 7) const bool enabled = false;
layout(binding = 0) buffer Data { uint words[]; };
layout(binding = 1) uniform sampler2D image;
layout(push_constant) uniform Push { uint offset; };

void main()
{
    if (!enabled)
        return;
    words[offset] = words[0] * factor + uint(textureLod(image, vec2(0), 0).x);
}
