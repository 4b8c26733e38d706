# Makes thirty small, badly formatted Python projects in the new folder $1.
set -eu
mkdir "$1"
for project in $(seq 30); do
    mkdir -p "$1/$project/shop"
    echo "VERSION='0.$project'" >"$1/$project/shop/__init__.py"
    for item in $(seq $((10 + project))); do
        echo "def price_$item( count,rate=$project ):"
        echo "  return {'net':count*$item,'tax':count*$item*rate/100}"
    done >"$1/$project/shop/prices.py"
done
