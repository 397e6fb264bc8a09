#version 450
// glslangValidator -V -g --target-env vulkan1.3 leaves.frag -o leaves.spv
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform sampler2D leaf;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
void main() {
    color = texture(leaf, place);
    if (color.a < 0.1) discard;
    if (color.a < 0.5) demote;
}
