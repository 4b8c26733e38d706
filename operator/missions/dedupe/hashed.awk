# Keeps the lines in a hash table.
!seen[$0]++
