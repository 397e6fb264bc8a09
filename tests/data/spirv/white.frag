#version 460
// glslangValidator -V -g white.frag -o white.spv
layout(location = 0) out vec4 color;
void main() { color = vec4(1); }
