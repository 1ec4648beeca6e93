#include "moments.h"

#include <math.h>

Moments moments_of(const gint64 *values, gsize count)
{
    double sum = 0, squares = 0, min = INFINITY, max = -INFINITY;
    for (gsize i = 0; i < count; i++) {
        double value = (double)values[i];
        sum += value;
        min = fmin(min, value);
        max = fmax(max, value);
    }
    double mean = sum / (double)count;
    for (gsize i = 0; i < count; i++)
        squares += pow((double)values[i] - mean, 2);
    double deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    return (Moments){.mean = mean, .min = min, .max = max, .deviation = deviation};
}
