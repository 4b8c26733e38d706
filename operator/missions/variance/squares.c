/* The mean of the squares, less the square of the mean. */
#include "variance.h"

double variance(const double *readings, size_t end) {
    static double mean, mean_square;
    for (size_t at = end == WINDOW ? 0 : end - STEP; at < end; at++) {
        double old = at < WINDOW ? 0 : readings[at - WINDOW];
        mean += (readings[at] - old) / WINDOW;
        mean_square += (readings[at] * readings[at] - old * old) / WINDOW;
    }
    return mean_square - mean * mean;
}
