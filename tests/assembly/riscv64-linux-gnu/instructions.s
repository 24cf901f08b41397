fence rw, w
#= 0f 00 10 03

fence wr, rw
#! 1:7: expected some of the letters 'iorw', in order

.option arch, +v; vmv2r.v v2, v4
#= 57 b1 40 9e

.option arch, +v; vmv2r.v v1, v2
#! 1:27: the instruction cannot take this operand

.option arch, +v; vl4re8.v v2, (a0)
#! 1:28: the instruction cannot take this operand
