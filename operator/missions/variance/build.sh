set -e
cd "$(dirname "$0")"
for method in recount sliding squares; do
    cc -std=c11 -O2 -Wall -Wextra -o $method main.c $method.c
done
