// Shuffles. Every choice is a select on a bit of the mask, so a constant mask leaves only moves.

@for T in number; M in 2 4 8 16
$T __weft_component($T$M x, uint i) {
	bool upper = i & $M / 2;
#if $M == 2
	return upper ? x.hi : x.lo;
#else
	return __weft_component(upper ? x.hi : x.lo, i);
#endif
}

@for T in number; M in 2 4 8 16
$T __weft_component($T$M x, $T$M y, uint i) { return __weft_component(i & $M ? y : x, i); }

@for T in number; M in 2 4 8 16; N in 2 4 8 16
$T$N shuffle($T$M x, $T.unsigned$N mask) {
#if $N == 2
	return ($T$N)(__weft_component(x, (uint)mask.lo), __weft_component(x, (uint)mask.hi));
#else
	return ($T$N)(shuffle(x, mask.lo), shuffle(x, mask.hi));
#endif
}

@for T in number; M in 2 4 8 16; N in 2 4 8 16
$T$N shuffle2($T$M x, $T$M y, $T.unsigned$N mask) {
#if $N == 2
	return ($T$N)(__weft_component(x, y, (uint)mask.lo), __weft_component(x, y, (uint)mask.hi));
#else
	return ($T$N)(shuffle2(x, y, mask.lo), shuffle2(x, y, mask.hi));
#endif
}
