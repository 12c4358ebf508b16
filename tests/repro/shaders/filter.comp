#version 450
// Busy code around one exclusive or, at which the tests aim the faulty driver.
layout(local_size_x = 16) in;
layout(constant_id = 3) const bool scrambles = false;
layout(binding = 0) buffer Data { uint inputs[64]; uint outputs[64]; };

uint weigh(uint value, uint distance)
{
    if (distance == 0)
        return value * 4;
    return distance == 1 ? value * 2 : value;
}

void main()
{
    uint index = gl_LocalInvocationID.x;
    uint taps[4];
    for (uint i = 0; i < 4; i++)
        taps[i] = inputs[index + i];
    uint sum = 0;
    for (uint i = 0; i < 4; i++)
        sum += weigh(taps[i], i);
    if (scrambles)
        sum += sum ^ taps[1];
    outputs[index] = sum > 500 ? sum - 500 : sum + 7;
}
