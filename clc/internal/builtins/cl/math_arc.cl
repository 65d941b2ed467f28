// Inverse trigonometric functions.

// asin(a) for a up to 1/2. Beyond that it gives half of acos(a), which is asin(sqrt((1 - a) / 2)).
@for T in float double
$T __weft_arc_sine($T a) {
	$T z = __ir_fmin(a * a, __ir_fma(a, -0.5$T.f, 0.5$T.f));
	$T r = a > 0.5$T.f ? __ir_sqrt(z) : a;
	return __ir_fma(r * z, __weft_asin_poly(z), r);
}

@for T in float double
@vectors
@half
$T asin($T x) {
	$T a = __ir_fabs(x), angle = __weft_arc_sine(a);
	return __weft_times_sign(a > 0.5$T.f ? __ir_fma(angle, -2.0$T.f, ($T)M_PI_2) : angle, x);
}

@for T in float double
@vectors
@half
$T acos($T x) {
	$T a = __ir_fabs(x), angle = __weft_times_sign(__weft_arc_sine(a), x);
	$T outer = __ir_fma(angle, 2.0$T.f, x < 0 ? ($T)M_PI : 0);
	return a > 0.5$T.f ? outer : ($T)M_PI_2 - angle;
}

// The angle of a point in the first quadrant. Points on the diagonal, infinite ones too, give exactly pi/4.
@for T in float double
$T __weft_arc_tangent($T y, $T x) {
	$T r = __ir_fmin(x, y) / __ir_fmax(y, x), z = r * r;
	$T angle = __ir_fma(r * z, __weft_atan_poly(z), r);
	$T lost = ($T)(M_PI_2 - ($T)M_PI_2); // in rounding pi/2 to float: a third of an ulp, which would bias the result
	angle = y > x ? ($T)M_PI_2 - (angle - lost) : angle;
	return y == x ? ($T)M_PI_4 : angle;
}

@for T in float double
@vectors
@half
$T atan($T x) { return __weft_times_sign(__weft_arc_tangent(__ir_fabs(x), 1.0$T.f), x); }

@for T in float double
@vectors
@half
$T atan2($T y, $T x) {
	$T angle = __weft_arc_tangent(__ir_fabs(y), __ir_fabs(x));
	angle = (x == 0) & (y == 0) ? 0 : angle;
	return __weft_times_sign(as_$T.signed(x) < 0 ? ($T)M_PI - angle : angle, y);
}

@for NAME:RADIANS in asinpi:asin acospi:acos atanpi:atan; T in float double
@vectors
@half
$T $NAME($T x) { return $RADIANS(x) * ($T)M_1_PI; }

@for T in float double
@vectors
@half
$T atan2pi($T y, $T x) { return atan2(y, x) * ($T)M_1_PI; }
