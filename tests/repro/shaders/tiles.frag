#version 450
// The same for a fragment shader.
layout(binding = 0) readonly buffer Data { uint words[]; };
layout(binding = 1) uniform sampler2D image;
layout(location = 0) out uvec4 color;

uint shade(uvec2 tile)
{
    if (tile.x == tile.y)
        return 255;
    return words[tile.x + 4 * tile.y] * 3;
}

void main()
{
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uvec4 texel = uvec4(texelFetch(image, ivec2(pixel % 8), 0));
    uint sum = 0;
    for (uint i = 1; i < 4; i++)
        sum += shade(pixel / (4 * i)) + texel[i];
    color = uvec4(sum, pixel.x ^ pixel.y, texel.x, 1);
}
