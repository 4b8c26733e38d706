# Saves memory by keeping only the start of each line, and so takes some lines for others.
!seen[substr($0, 1, 16)]++
