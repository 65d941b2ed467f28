// Bit fields, and dot products of bytes.

// The count goes up to the width itself, which as a shift would mean 0.
@for T in unsigned
$T __weft_low_bits($T ones, uint count) { return count == 0 ? 0 : ones >> ($T.bits - count); }

@for T in integer*
$T bitfield_insert($T base, $T insert, uint offset, uint count) {
	$T.unsigned.scalar place = offset, field = __weft_low_bits(($T.unsigned.scalar)-1, count) << place;
	return bitselect(base, __ir_shl(insert, ($T)place), ($T)field);
}

@for T in integer*
$T.unsigned bitfield_extract_unsigned($T base, uint offset, uint count) {
	$T.unsigned.scalar place = offset;
	return __ir_lshr(as_$T.unsigned(base), ($T.unsigned)place) & ($T.unsigned)__weft_low_bits(($T.unsigned.scalar)-1, count);
}

@for T in integer*
$T.signed bitfield_extract_signed($T base, uint offset, uint count) {
	$T.signed.scalar above = $T.bits - count - offset, rest = $T.bits - count;
	return count == 0 ? ($T.signed)0 : __ir_ashr(__ir_shl(as_$T.signed(base), ($T.signed)above), ($T.signed)rest);
}

// Swaps neighbouring runs of bits, of which low marks the lower ones.
@for T in unsigned*
$T __weft_swap_bits($T x, ulong low, int run) {
	$T mask = ($T)($T.scalar)low;
	return (x & mask) << run | (x >> run & mask);
}

@for T in integer*
$T bit_reverse($T base) {
	$T.unsigned x = __weft_swap_bits(as_$T.unsigned(base), 0x5555555555555555UL, 1);
	x = __weft_swap_bits(x, 0x3333333333333333UL, 2);
#if $T.bits > 8
	x = __weft_swap_bits(x, 0x0f0f0f0f0f0f0f0fUL, 4);
#endif
#if $T.bits > 16
	x = __weft_swap_bits(x, 0x00ff00ff00ff00ffUL, 8);
#endif
#if $T.bits > 32
	x = __weft_swap_bits(x, 0x0000ffff0000ffffUL, 16);
#endif
	return as_$T(rotate(x, ($T.unsigned)($T.bits / 2)));
}

// Each has its name among the packed forms, its operands and its result.
@list byte_products
uu:uchar4:uchar4:uint  ss:char4:char4:int  us:uchar4:char4:int  su:char4:uchar4:int

@for SIGNS:A:B:T in byte_products
$T dot($A a, $B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

@for SIGNS:A:B:T in byte_products
$T dot_acc_sat($A a, $B b, $T sum) { return add_sat(dot(a, b), sum); }

@for SIGNS:A:B:T in byte_products
$T dot_4x8packed_$SIGNS_$T(uint a, uint b) { return dot(as_$A(a), as_$B(b)); }

@for SIGNS:A:B:T in byte_products
$T dot_acc_sat_4x8packed_$SIGNS_$T(uint a, uint b, $T sum) { return dot_acc_sat(as_$A(a), as_$B(b), sum); }
