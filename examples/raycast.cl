// Renders a volume of densities, such as a CT scan, by marching a ray through it for each pixel.
// The first kernel makes a volume to look at; any three-dimensional .npy file will do instead.
//
//   weft run examples/raycast.cl -k rings density=zeros:128x128x128 -o rings.npy
//   weft run examples/raycast.cl -k render volume=rings.npy picture=zeros:640x480 angle=0.6 -o rings.png

// The distance from a point to a circle around the z axis.
float to_circle(float3 p) { return length((float2)(length(p.xy) - 0.22f, p.z)); }

// Two linked rings, which fade towards their surface.
kernel void rings(global float *density) {
    float3 cell = (float3)(get_global_id(0), get_global_id(1), get_global_id(2));
    float3 p = (cell + 0.5f) / (float3)(get_global_size(0), get_global_size(1), get_global_size(2)) - 0.5f;
    float3 shift = (float3)(0.11f, 0, 0);
    float distance = min(to_circle(p + shift), to_circle((p - shift).xzy));
    size_t index = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    density[index] = 1 - smoothstep(0.02f, 0.14f, distance);
}

#define STEP (1.0f / 200)

constant sampler_t blend = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// The volume fills a cube of side 1 around the origin.
float density_at(read_only image3d_t volume, float3 p) { return read_imagef(volume, blend, (float4)(p + 0.5f, 0)).x; }

// Returns a colour and an opacity: thin matter is a blue haze, and dense matter is orange and nearly solid.
float4 appearance(float density) {
    float solid = smoothstep(0.6f, 0.7f, density);
    return mix((float4)(0.2f, 0.5f, 1, 0.04f * density), (float4)(1, 0.6f, 0.2f, 0.6f), solid);
}

kernel void render(read_only image3d_t volume, write_only image2d_t picture, float angle) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(picture));
    float2 screen = (convert_float2(pixel) + 0.5f - size / 2) / size.y;

    // The eye circles the volume, a little above it.
    float3 eye = (float3)(2 * sin(angle), -1, -2 * cos(angle));
    float3 forward = normalize(-eye), right = normalize(cross((float3)(0, 1, 0), forward)), down = cross(forward, right);
    float3 ray = normalize(2.5f * forward + screen.x * right + screen.y * down);
    float3 light = normalize(eye - 2 * (right + down));

    // The ray is in the cube while it is between all three pairs of faces.
    float3 low = (-0.5f - eye) / ray, high = (0.5f - eye) / ray;
    float3 enters = fmin(low, high), leaves = fmax(low, high);
    float near = fmax(enters.x, fmax(enters.y, enters.z)), far = fmin(leaves.x, fmin(leaves.y, leaves.z));

    // Front to back, until next to nothing shines through.
    float3 colour = 0;
    float clear = 1;
    for (float t = near; t < far && clear > 0.01f; t += STEP) {
        float3 p = eye + t * ray;
        float density = density_at(volume, p);
        if (density < 0.01f) continue;
        // Where the density falls towards the light, the surface faces it.
        float lit = 0.4f + 0.6f * clamp(8 * (density - density_at(volume, p + 2 * STEP * light)), 0.0f, 1.0f);
        float4 matter = appearance(density);
        colour += clear * matter.w * lit * matter.xyz;
        clear *= 1 - matter.w;
    }
    write_imagef(picture, pixel, (float4)(colour, 1));
}
