#version 460
// glslangValidator -V -g point.vert -o point.spv
void main() { gl_Position = vec4(0, 0, 0, 1); }
