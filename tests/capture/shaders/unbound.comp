#version 450
// No layout of the client has this binding.
layout(binding = 9) buffer Data { uint words[]; };

void main()
{
    words[0] = 1;
}
