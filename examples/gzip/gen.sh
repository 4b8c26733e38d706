# Prints a web server's log of about 700 kB. The seed is the only source of chance.
# awk's numbers hold 53 bits and some awks seed with 31, so it gets the last nine digits.
awk -v seed="$(($1 % 1000000000))" 'BEGIN {
    srand(seed)
    split("GET GET GET POST PUT", method)
    split("200 200 200 200 304 404 500", status)
    for (line = 0; line < 12000; line++)
        printf "10.0.%d.%d - %s /shop/item/%d?page=%d HTTP/1.1 %s %d\n",
            rand() * 4, rand() * 256, method[1 + int(rand() * 5)],
            rand() * 500, rand() * 10, status[1 + int(rand() * 7)], rand() * 20000
}'
