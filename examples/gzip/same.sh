# Accepts an output ($2) that unpacks to the input ($1), and nothing else.
gzip -t < "$2" && gzip -dc < "$2" | cmp -s - "$1" || exit 1
