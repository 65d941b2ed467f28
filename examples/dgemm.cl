// C = alpha A B + beta C, in double precision, for row-major matrices of any size: A has m rows of k, B has
// k rows of n, and C has m rows of n.
//
// A work-group computes one square tile of C. It walks along k, and at each step its work-items fetch one tile
// of A and one of B into local memory, so each number that is fetched serves TILE products. The range is that
// of C, rounded up to whole tiles.
//
//   weft run examples/dgemm.cl m=height:a n=width:b k=width:a alpha=1 beta=0 a=random:512x768 b=random:256x512 c=zeros:256x768 -o c.npy --repeat 10

#define TILE 16

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void dgemm(int m, int n, int k, double alpha, global const double *a, global const double *b, double beta, global double *c) {
    local double tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);

    double sum = 0;
    for (int start = 0; start < k; start += TILE) {
        // Work-items outside C must not leave early: the others need their share of the fetching, and the barriers.
        tile_a[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        tile_b[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += tile_a[y][i] * tile_b[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n)
        c[row * n + column] = alpha * sum + beta * c[row * n + column];
}
