#include <stddef.h>

enum { WINDOW = 4000, STEP = 10 };

/* The variance of the WINDOW readings before `end`, which starts at WINDOW and grows by STEP. */
double variance(const double *readings, size_t end);
