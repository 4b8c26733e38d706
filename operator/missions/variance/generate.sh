# Noisy readings, around zero or around a billion.
awk -v seed="$1" -v family="$2" 'BEGIN {
    srand(seed % 2147483647)
    level = family == "offset" ? 1e9 : 0
    for (left = 30000; left > 0; left--) printf "%.3f\n", level + 20 * rand() - 10
}'
