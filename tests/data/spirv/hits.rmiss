#version 460
// glslangValidator -V -g --target-env vulkan1.3 hits.rmiss -o hits-rmiss.spv
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT float light;
void main() {
    light = gl_WorldRayDirectionEXT.y;
}
