# Makes a small repository in the new folder $1. Its branch `fast` claims to speed up `main`.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir "$1" "$1/samples"
cd "$1"
commit() {
    cp "$here/$1" tool.c
    git add Makefile tool.c
    git -c user.name=Example -c user.email=example@example.com commit -qm "$2"
}
git init -q -b main
printf 'CFLAGS = -O2\ntool: tool.c\n' >Makefile
commit scanning.c 'Count the distinct numbers in a file'
git checkout -q -b fast
commit sorting.c 'Sort the numbers first'
for seed in $(seq 30); do
    awk -v seed="$seed" 'BEGIN { srand(seed); while (n++ < 20000) print int(rand() * 50000) }' >"samples/$seed.txt"
done
