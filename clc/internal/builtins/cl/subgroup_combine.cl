// Reductions and scans across a sub-group.

@list scans
scan_inclusive scan_exclusive

// Each has its ir.Span.
@list spans
single:1  pair:2  quad:4  reduce:8  scan_inclusive:9  scan_exclusive:10

// Each has the types that it takes.
@list combiners
add:number  mul:number  min:number  max:number  and:integer  or:integer  xor:integer
logical_and:int  logical_or:int  logical_xor:int

@for KIND:SPAN in spans; OP in add mul and or xor; T in integer
$T __weft_lanes_$KIND_$OP($T x) { return __ir_combine(x, $OP, $SPAN); }

@for KIND:SPAN in spans; OP in min max; T in integer
$T __weft_lanes_$KIND_$OP($T x) { return __ir_combine(x, ${T.sign}$OP, $SPAN); }

@for KIND:SPAN in spans; OP in and or xor
int __weft_lanes_$KIND_logical_$OP(int predicate) { return __ir_combine(predicate != 0, $OP, $SPAN) & 1; }

@for KIND:SPAN in spans; OP in add mul; T in float double
@half
$T __weft_lanes_$KIND_$OP($T x) { return __ir_combine(x, f$OP, $SPAN); }

// Turns the bits of a floating-point number into an integer of the same rank, and back.
@for T in int long
$T __weft_rank($T bits) { return bits ^ (bits >> ($T.bits - 1) & $T.max); }

// As integers all lanes agree even on the sign of a zero. A NaN has the rank that loses to every number.
@for KIND:SPAN in spans; OP:FLIP:IDENTITY in min:0:INFINITY max:-1:-INFINITY; T in float double
@half
$T __weft_lanes_$KIND_$OP($T x) {
	$T.signed loser = $T.signed.max ^ $FLIP;
	$T.signed winner = __ir_combine(isnan(x) ? loser : __weft_rank(as_$T.signed(x)), s$OP, $SPAN);
#if $SPAN == 10
	return winner == loser ? ($T)$IDENTITY : as_$T(__weft_rank(winner));
#else
	return as_$T(__weft_rank(winner));
#endif
}

@for KIND in reduce scans; OP in add min max; T in number
$T sub_group_$KIND_$OP($T x) { return __weft_lanes_$KIND_$OP(x); }

@for KIND in reduce scans; OP:TYPES in combiners; T in $TYPES
$T sub_group_non_uniform_$KIND_$OP($T x) { return __weft_lanes_$KIND_$OP(x); }

@for OP:TYPES in combiners; T in $TYPES
$T sub_group_clustered_reduce_$OP($T x, uint size) {
	return size == 1 ? __weft_lanes_single_$OP(x) : size == 2 ? __weft_lanes_pair_$OP(x) :
		size == 4 ? __weft_lanes_quad_$OP(x) : __weft_lanes_reduce_$OP(x);
}
