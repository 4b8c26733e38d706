// Counts the distinct numbers in a file, by looking for each among those before it.
#include <stdio.h>

static long numbers[1000000];

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file) return 2;
    size_t distinct = 0;
    while (distinct < 1000000 && fscanf(file, "%ld", &numbers[distinct]) == 1) {
        size_t place = 0;
        while (numbers[place] != numbers[distinct]) place++;
        distinct += place == distinct;
    }
    printf("%zu\n", distinct);
    return fclose(file);
}
