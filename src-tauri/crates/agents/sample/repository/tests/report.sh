check report_lists_every_entry 4 "$(sh ledger report | grep -c .)"
check total_adds_them_up 1034.74 "$(sh ledger total)"
