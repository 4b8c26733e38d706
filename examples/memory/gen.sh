# Prints 200,000 sales, each a shop and an amount. The seed is the only source of chance.
awk -v seed="$(($1 % 1000000000))" 'BEGIN {
    srand(seed)
    for (sale = 0; sale < 200000; sale++) printf "shop-%d,%d\n", rand() * 20, rand() * 10000
}'
