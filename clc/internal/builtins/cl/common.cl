// Common functions.

@for NAME in min max; T in float* double*
@half
$T $NAME($T x, $T y) { return __ir_f$NAME(y, x); }

@for NAME in min max; T in realn
$T $NAME($T x, $T.scalar y) { return $NAME(x, ($T)y); }

@for T in float* double*
@half
$T clamp($T x, $T low, $T high) { return fmin(fmax(x, low), high); }

@for T in realn
$T clamp($T x, $T.scalar low, $T.scalar high) { return clamp(x, ($T)low, ($T)high); }

@for T in float* double*
@half
$T degrees($T angle) { return angle * 57.295779513082320876798$T.f; }

@for T in float* double*
@half
$T radians($T angle) { return angle * 0.017453292519943295769237$T.f; }

@for T in float* double*
@half
$T mix($T x, $T y, $T a) { return __ir_fma(y - x, a, x); }

@for T in realn
$T mix($T x, $T y, $T.scalar a) { return mix(x, y, ($T)a); }

@for T in real*
$T step($T edge, $T x) { return x < edge ? ($T)0 : ($T)1; }

@for T in realn
$T step($T.scalar edge, $T x) { return step(($T)edge, x); }

@for T in float* double*
@half
$T smoothstep($T low, $T high, $T x) {
	$T t = __ir_fmin(__ir_fmax((x - low) / (high - low), ($T)0), ($T)1);
	return t * t * __ir_fma(t, ($T)-2, ($T)3);
}

@for T in realn
$T smoothstep($T.scalar low, $T.scalar high, $T x) { return smoothstep(($T)low, ($T)high, x); }

@for T in real*
$T sign($T x) {
	$T zero = x == x ? x : ($T)0;
	return x > ($T)0 ? ($T)1 : x < ($T)0 ? ($T)-1 : zero;
}
