# Searches all the lines that it has printed, for each new one.
end='
'
seen=$end
while IFS= read -r line || [ -n "$line" ]; do
    case $seen in
    *"$end$line$end"*) ;;
    *)
        seen=$seen$line$end
        printf '%s\n' "$line"
        ;;
    esac
done
