#version 450
// glslangValidator -V -g known.comp -o known-lines.spv
// glslangValidator -V -gVS known.comp -o known-non-semantic.spv
// glslangValidator -V -g0 known.comp -o known-stripped.spv
#extension GL_GOOGLE_include_directive : require
#include "known.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uint result[]; };
shared uint tile[2048];
void main() {
    uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex;
    uint sum = source[i]; // near
    sum += source[i * 16]; // far
    sum += source[4 * i] + source[4 * i + 1] + source[4 * i + 2] + source[4 * i + 3]; // wide
    tile[own * 32] = sum + i; // banks
    barrier();
    uint table[8] = uint[](1, 2, 3, 4, 5, 6, 7, 8);
    for (uint k = 0; k < source[0]; k++) { // loop
        sum = stir(sum); // inside
    }
    if (i % 8 == 0) {
        sum /= table[sum % 8]; // rare
    }
    atomicAdd(result[0], 1); // atomic
    result[i + 8] = sum + tile[(63 - own) * 32];
}
