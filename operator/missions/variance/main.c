#include <stdio.h>

#include "variance.h"

enum { MOST = 1000000 };

int main(void) {
    static double readings[MOST];
    size_t count = 0;
    while (count < MOST && scanf("%lf", &readings[count]) == 1) {
        count++;
        if (count >= WINDOW && count % STEP == 0) printf("%.9f\n", variance(readings, count));
    }
    if (feof(stdin)) return 0;
    fputs("expected fewer than a million numbers, and nothing else\n", stderr);
    return 1;
}
