# A log in which about half of the lines are repeats.
awk -v seed="$1" -v family="$2" 'BEGIN {
    srand(seed % 2147483647)
    detail = family == "long" ? " from the upstream cache, after one retry" : ""
    for (line = 0; line < 1200; line++) {
        if (line == 0 || rand() < 0.5) known[count++] = sprintf("%09d", rand() * 999999999)
        print known[int(rand() * count)] " served" detail
    }
}'
