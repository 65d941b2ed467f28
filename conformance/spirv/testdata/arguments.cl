typedef struct {
	int id;
	double2 at;
} place;

__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void describe(global const double2* restrict in, volatile local int* tile, uint count, place where, image3d_t volume, sampler_t sampler) {}
