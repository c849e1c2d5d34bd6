# The sum of all entries.
awk -F '\t' '{ cents += $3 } END { printf "%.2f\n", cents / 100 }' "$LEDGER"
