# Every entry, oldest first.
entries=$(sort "$LEDGER")
printf '%s\n' "$entries" | awk -F '\t' '{ printf "%s  %-22s %9.2f\n", $1, $2, $3 / 100 }'
