# Tidies what lowdown writes. Flags and keys are not hyphenated, and lines are not justified.
/^\.TH /a\
.nr HY 0\
.nh\
.ds AD l\
.ad l
# A table's last column takes the width that the others leave.
s/^tab(|) expand allbox;$/tab(|) allbox;/
/^lb\( lb\)*$/s/$/x/
/^\(l \)*l\.$/s/\.$/x./
