#version 460
// glslangValidator -V -g --target-env vulkan1.3 hits.rchit -o hits-rchit.spv
#extension GL_EXT_ray_tracing : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadInEXT float light;
void main() {
    traceRayEXT(scene, 0, 255, 0, 0, 0, gl_WorldRayOriginEXT, 0.01, vec3(0, 1, 0), 100.0, 0);
}
