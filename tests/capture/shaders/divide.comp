#version 450
// The only shader here with an OpFDiv, at which the tests aim the faulty driver.
layout(binding = 0) buffer Data { float values[]; };

void main()
{
    values[0] = values[1] / values[2];
}
