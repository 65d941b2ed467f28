// Encrypts disk sectors in place with AES-128 in XTS mode (IEEE 1619), a work-item for each sector of 512 bytes.
// It is written to be read: its table look-ups depend on the key, so it is not fit to keep secrets.
//
// A block is a uchar16 that holds the four columns of the state one after another, so that the steps which
// move bytes are swizzles.
//
//   weft run examples/xts.cl keys=random:2 first_sector=0 data=iota:16 --global 1 -D BLOCKS=16

#ifndef BLOCKS
#define BLOCKS 32 // of 16 bytes, in a sector
#endif
#define ROUNDS 10

// Multiplies each byte by x in AES's field.
uchar16 twice(uchar16 b) { return (b << (uchar16)1) ^ ((b >> (uchar16)7) * (uchar16)0x1b); }

uchar multiply(uchar a, uchar b) {
    uchar product = 0;
    for (; b; b >>= 1, a = (a << 1) ^ (a >> 7) * 0x1b)
        product ^= (b & 1) * a;
    return product;
}

// The S-box, from its definition: the inverse in the field, which is b to the power 254, and then an affine map.
uchar substitute(uchar b) {
    uchar inverse = 1;
    for (int i = 1; i < 8; i++) {
        b = multiply(b, b);
        inverse = multiply(inverse, b);
    }
    uchar result = 0x63;
    for (uchar turn = 0; turn < 5; turn++)
        result ^= rotate(inverse, turn);
    return result;
}

uchar4 sub_word(uchar4 w, local const uchar *sbox) { return (uchar4)(sbox[w.x], sbox[w.y], sbox[w.z], sbox[w.w]); }

void expand_key(uchar16 key, local uchar16 *round_keys, local const uchar *sbox) {
    round_keys[0] = key;
    uchar constant_byte = 1;
    for (int round = 1; round <= ROUNDS; round++, constant_byte = multiply(constant_byte, 2)) {
        key.s0123 ^= sub_word(key.sdefc, sbox) ^ (uchar4)(constant_byte, 0, 0, 0);
        key.s4567 ^= key.s0123;
        key.s89ab ^= key.s4567;
        key.scdef ^= key.s89ab;
        round_keys[round] = key;
    }
}

uchar16 next_in_column(uchar16 b) { return b.s123056749ab8defc; }

uchar16 mix_columns(uchar16 b) {
    uchar16 second = next_in_column(b), third = next_in_column(second);
    return twice(b ^ second) ^ second ^ third ^ next_in_column(third);
}

uchar16 aes(uchar16 b, local const uchar16 *round_keys, local const uchar *sbox) {
    b ^= round_keys[0];
    for (int round = 1; round <= ROUNDS; round++) {
        // Taking the bytes along the diagonals shifts the rows.
        b = (uchar16)(sub_word(b.s05af, sbox), sub_word(b.s49e3, sbox), sub_word(b.s8d27, sbox), sub_word(b.sc16b, sbox));
        b = (round < ROUNDS ? mix_columns(b) : b) ^ round_keys[round];
    }
    return b;
}

// Multiplies by x in the field of 2^128 elements.
uchar16 next_tweak(uchar16 tweak) {
    ulong2 t = as_ulong2(tweak);
    return as_uchar16((ulong2)(t.x << 1 ^ (t.y >> 63) * 0x87, t.y << 1 | t.x >> 63));
}

// keys[0] encrypts the data, and keys[1] the sector's number.
kernel void xts(constant uchar16 *keys, ulong first_sector, global uchar16 *data) {
    local uchar sbox[256];
    local uchar16 round_keys[2][ROUNDS + 1];
    for (int i = get_local_id(0); i < 256; i += get_local_size(0))
        sbox[i] = substitute(i);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 2; i += get_local_size(0))
        expand_key(keys[i], round_keys[i], sbox);
    barrier(CLK_LOCAL_MEM_FENCE);

    size_t sector = get_global_id(0);
    uchar16 tweak = aes(as_uchar16((ulong2)(first_sector + sector, 0)), round_keys[1], sbox);
    for (size_t i = sector * BLOCKS; i < (sector + 1) * BLOCKS; i++, tweak = next_tweak(tweak))
        data[i] = aes(data[i] ^ tweak, round_keys[0], sbox) ^ tweak;
}
