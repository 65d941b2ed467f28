// Relational functions. The operators already give 1 for scalars and -1 for vectors.

@for RELATION:OP in equal:== notequal:!= greater:> greaterequal:>= less:< lessequal:<=; T in real*
$T.truth is$RELATION($T x, $T y) { return x $OP y; }

@for T in real*
$T.truth islessgreater($T x, $T y) { return (x < y) | (x > y); }

@for T in real*
$T.truth isordered($T x, $T y) { return (x == x) & (y == y); }

@for T in real*
$T.truth isunordered($T x, $T y) { return (x != x) | (y != y); }

@for T in real*
$T.truth isnan($T x) { return x != x; }

@for T in real*
$T.truth isfinite($T x) { return fabs(x) <= ($T)$T.max; }

@for T in real*
$T.truth isinf($T x) { return fabs(x) > ($T)$T.max; }

@for T in real*
$T.truth isnormal($T x) { return (fabs(x) >= ($T)$T.min) & isfinite(x); }

@for T in real*
$T.truth signbit($T x) { return as_$T.signed(x) < ($T.signed)0; }

@for NAME:OP in any:| all:&; T in signed*
int $NAME($T x) {
#if $T.len == 1
	return x < 0;
#elif $T.len == 3
	return (x.s0 $OP x.s1 $OP x.s2) < 0;
#else
	return $NAME(x.lo $OP x.hi);
#endif
}

@for T in integer*
$T bitselect($T a, $T b, $T c) { return a ^ ((a ^ b) & c); }

@for T in real*
$T bitselect($T a, $T b, $T c) { return as_$T(bitselect(as_$T.signed(a), as_$T.signed(b), as_$T.signed(c))); }

@for T in number*; CHOICE in $T.signed $T.unsigned
$T select($T a, $T b, $CHOICE c) { return c ? b : a; }
