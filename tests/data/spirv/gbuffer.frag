#version 450
// glslangValidator -V gbuffer.frag -o gbuffer.spv
layout(location = 1) out vec4 normal;
layout(location = 0) out vec4 albedo;

void main() {
    normal = gl_FragCoord;
    albedo = vec4(1);
}
