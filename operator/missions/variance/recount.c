/* Goes through the whole window twice, every time. */
#include "variance.h"

double variance(const double *readings, size_t end) {
    long double mean = 0, spread = 0;
    for (size_t at = end - WINDOW; at < end; at++) mean += readings[at];
    mean /= WINDOW;
    for (size_t at = end - WINDOW; at < end; at++) {
        spread += (readings[at] - mean) * (readings[at] - mean);
    }
    return (double)(spread / WINDOW);
}
