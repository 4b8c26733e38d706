/* Keeps running sums of the distances from the first reading, which stay small. */
#include "variance.h"

double variance(const double *readings, size_t end) {
    static double sum, squares;
    static size_t next;
    for (; next < end; next++) {
        double comes = readings[next] - readings[0];
        double goes = next < WINDOW ? 0 : readings[next - WINDOW] - readings[0];
        sum += comes - goes;
        squares += (comes - goes) * (comes + goes);
    }
    return (squares - sum * sum / WINDOW) / WINDOW;
}
