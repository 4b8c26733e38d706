// Counts the distinct numbers in a file, by sorting them.
#include <stdio.h>
#include <stdlib.h>

static long numbers[1000000];

static int order(const void *one, const void *other) {
    long a = *(const long *)one, b = *(const long *)other;
    return (a > b) - (a < b);
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file) return 2;
    size_t all = 0, distinct = 0;
    while (all < 1000000 && fscanf(file, "%ld", &numbers[all]) == 1) all++;
    qsort(numbers, all, sizeof *numbers, order);
    for (size_t place = 0; place < all; place++)
        distinct += place == 0 || numbers[place] != numbers[place - 1];
    printf("%zu\n", distinct);
    return fclose(file);
}
