/* Answers each line with a checksum of it. `cc -DROUNDS=N` sets how much work that takes. */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ROUNDS
#define ROUNDS 200000
#endif

static unsigned long long checksum(const char *text) {
    uint64_t state = strtoull(text, NULL, 10) | 1;
    uint64_t answer = state * 0x9e3779b97f4a7c15U;
    for (long round = 0; round < ROUNDS; round++) {
        state ^= state << 13;
        state ^= state >> 7;
    }
    /* The state is never 0, so the answer does not depend on ROUNDS. The compiler cannot know. */
    return state == 0 ? 0 : answer;
}

/* Tools that cannot give a program its stdin name a file. */
int main(int count, char **arguments) {
    if (count > 1 && freopen(arguments[1], "r", stdin) == NULL) {
        return 1;
    }
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        printf("%llu\n", checksum(line));
        fflush(stdout);
    }
    free(line);
}
