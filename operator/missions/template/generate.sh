# Prints one workload. The same seed and family must always give the same one.
awk -v seed="$1" -v family="$2" 'BEGIN {
    srand(seed % 2147483647)
    for (left = family == "large" ? 20000 : 5000; left > 0; left--) print int(rand() * 1000)
}'
