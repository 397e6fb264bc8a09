// The few NVML calls that the monitor makes, for one card with a broken fan at 0000:65:00.0.
#include <string.h>

enum { SUCCESS = 0, NOT_FOUND = 6, GPU_IS_LOST = 15 };
enum { CLOCK_GRAPHICS = 0, IDLE = 1, POWER_CAP = 4 };

int nvmlInit_v2(void) { return SUCCESS; }
int nvmlShutdown(void) { return SUCCESS; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **device) {
    static int card;
    *device = &card;
    return strcmp(address, "0000:65:00.0") ? NOT_FOUND : SUCCESS;
}

int nvmlDeviceGetTemperature(void *device, int sensor, unsigned *celsius) {
    *celsius = 61;
    return SUCCESS;
}

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *megahertz) {
    *megahertz = 1980;
    return clock == CLOCK_GRAPHICS ? SUCCESS : GPU_IS_LOST;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) {
    *milliwatts = 312500;
    return SUCCESS;
}

int nvmlDeviceGetFanSpeed_v2(void *device, unsigned fan, unsigned *percent) {
    *percent = ~0u;
    return SUCCESS;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons) {
    *reasons = IDLE | POWER_CAP;
    return SUCCESS;
}
