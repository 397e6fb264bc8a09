// glslangValidator -V -g -D -S comp -e main known.hlsl -o known-hlsl.spv
// slangc -lang slang known.hlsl -g2 -O0 -target spirv -profile spirv_1_5 -entry main -stage compute -o known-slang.spv
[[vk::binding(0)]] RWStructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint> result;
groupshared uint tile[2048];

uint stir(uint x) {
    return x * 747796405u + (x >> 13); // stir
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint own : SV_GroupIndex) {
    uint i = id.x;
    uint sum = source[i]; // near
    sum += source[i * 16]; // far
    sum += source[4 * i] + source[4 * i + 1] + source[4 * i + 2] + source[4 * i + 3]; // wide
    tile[own * 32] = sum + i; // banks
    GroupMemoryBarrierWithGroupSync();
    uint table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (uint k = 0; k < source[0]; k++) { // loop
        sum = stir(sum); // inside
    }
    if (i % 8 == 0) {
        sum /= table[sum % 8]; // rare
    }
    InterlockedAdd(result[0], 1); // atomic
    result[i + 8] = sum + tile[(63 - own) * 32];
}
