// Draws the Mandelbrot set. Each work-item colours one pixel by how soon its point escapes.
//
//   weft run examples/mandelbrot.cl picture=zeros:1200x800 -o mandelbrot.png

#define MAX_STEPS 256

kernel void mandelbrot(write_only image2d_t picture) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(picture));
    float2 c = (convert_float2(pixel) + 0.5f - size / 2) * (2.4f / size.y) - (float2)(0.7f, 0);

    float2 z = 0;
    int steps = 0;
    for (; steps < MAX_STEPS && dot(z, z) < 256; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 colour = 0;
    if (steps < MAX_STEPS) {
        // How far the point overshot turns the whole number of steps into a smooth one.
        float smooth = steps - log2(log2(dot(z, z))) + 4;
        colour = 0.5f + 0.5f * cos(3 + 0.15f * smooth + (float3)(0, 0.6f, 1));
    }
    write_imagef(picture, pixel, (float4)(colour, 1));
}
