// Lists of words that several files use.

@list widths
2 3 4 8 16

@list writable
global local private generic

@list readable
writable constant

@list roundings
'' _rte _rtz _rtp _rtn
