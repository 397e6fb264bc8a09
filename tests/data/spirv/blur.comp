#version 450
// glslangValidator -V -g blur.comp -o blur-lines.spv; with -gVS, blur-non-semantic.spv
layout(local_size_x = 8, local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const int OFFSET = 0;
layout(constant_id = 2) const float GAIN = 1.0;
layout(binding = 1) buffer Result { float values[]; } blurred;
layout(binding = 0) buffer Kernel { float weights[]; };
layout(set = 1, binding = 0) uniform sampler2D layers[2];

void main() {
    int at = int(gl_GlobalInvocationID.x);
    blurred.values[at] = GAIN * weights[at + OFFSET] * texelFetch(layers[1], ivec2(at), 0).r;
}
