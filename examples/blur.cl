// Blurs a picture with a Gaussian. The sampler supplies the pixels beyond the edges.
//
//   weft run examples/mandelbrot.cl picture=zeros:1200x800 -o sharp.png
//   weft run examples/blur.cl src=sharp.png dst=zeros:src edges=clamp_to_edge sigma=1.5 -o soft.png

kernel void blur(read_only image2d_t src, write_only image2d_t dst, sampler_t edges, float sigma) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    int reach = ceil(3 * sigma);
    float4 sum = 0;
    float total = 0;
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            float weight = exp(-(x * x + y * y) / (2 * sigma * sigma));
            sum += weight * read_imagef(src, edges, pixel + (int2)(x, y));
            total += weight;
        }
    }
    write_imagef(dst, pixel, sum / total);
}
