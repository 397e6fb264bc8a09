// Prints NVIDIA's own answer for a grid of shaders, one a line:
// capability, threads, registers, shared bytes, blocks per SM, limiting factors.
#include <cstdio>

#include "cuda_occupancy.h"

// The header takes these as inputs; they are the device properties that CUDA reports.
struct Chip {
    int major, minor, threads, shared_kib;
};
static const Chip CHIPS[] = {
    {7, 0, 2048, 96},   {7, 2, 2048, 96},   {7, 5, 1024, 64},   {8, 0, 2048, 164},
    {8, 6, 1536, 100},  {8, 7, 1536, 164},  {8, 8, 1536, 100},  {8, 9, 1536, 100},
    {9, 0, 2048, 228},  {10, 0, 2048, 228}, {10, 3, 2048, 228}, {11, 0, 1536, 228},
    {12, 0, 1536, 100}, {12, 1, 1536, 100},
};

static cudaOccDeviceProp properties(const Chip &chip) {
    cudaOccDeviceProp device;
    device.computeMajor = chip.major;
    device.computeMinor = chip.minor;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = chip.threads;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = 48 * 1024;
    device.sharedMemPerMultiprocessor = chip.shared_kib * 1024;
    device.reservedSharedMemPerBlock = chip.major >= 8 ? 1024 : 0;
    device.sharedMemPerBlockOptin =
        device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
    return device;
}

static bool answer(const cudaOccDeviceProp &device, int threads, int registers, size_t shared) {
    cudaOccFuncAttributes shader;
    shader.maxThreadsPerBlock = 1024;
    shader.numRegs = registers;
    shader.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    shader.maxDynamicSharedSizeBytes = shared;
    shader.numBlockBarriers = 1;
    cudaOccDeviceState state;
    cudaOccResult result;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &shader, &state, threads, shared))
        return false;
    std::printf("%d.%d %d %d %zu %d %u\n", device.computeMajor, device.computeMinor, threads,
                registers, shared, result.activeBlocksPerMultiprocessor, result.limitingFactors);
    return true;
}

int main() {
    for (const Chip &chip : CHIPS) {
        const cudaOccDeviceProp device = properties(chip);
        const size_t most = device.sharedMemPerBlockOptin;
        bool ok = true;
        // Every register count with every number of warps, full and ragged.
        for (int warps = 1; warps <= 32; ++warps)
            for (int registers = 0; registers <= 255; ++registers)
                ok &= answer(device, 32 * warps - (registers % 3) * 15, registers, 0);
        // Both sides of every granule of shared memory, up to one that is too much.
        for (size_t shared = 0; shared <= most; shared += 128)
            for (int threads : {1, 96, 256, 1024})
                ok &= answer(device, threads, 16 + shared / 128 % 64, shared) &&
                      answer(device, threads, 24, shared + 1);
        if (!ok)
            return 1;
    }
}
