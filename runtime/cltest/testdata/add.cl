#include "lib/step.h"

kernel void add(global int *data) {
    data[get_global_id(0)] += STEP;
}
