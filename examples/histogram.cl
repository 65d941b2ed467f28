// Two ways to count letters. The first has a data race, though a small run on one core gives the right
// counts. The checker finds it, here and in histogram_test.go.
//
//   weft run examples/histogram.cl -k racy letters=0,1,0,2 counts=zeros:3 --check
//   weft run examples/histogram.cl -k histogram letters=0,1,0,2 counts=zeros:3

kernel void racy(global const uchar *letters, global int *counts) {
    counts[letters[get_global_id(0)]]++;
}

kernel void histogram(global const uchar *letters, global int *counts) {
    atomic_inc(&counts[letters[get_global_id(0)]]);
}
