#version 450
layout(constant_id = 1) const uint level = 1;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(level);
}
