#include "moments.h"

#include <math.h>

Moments series_moments(const Series *series)
{
    guint count = series->values->len;
    double sum = 0, squares = 0, min = INFINITY, max = -INFINITY;
    for (guint i = 0; i < count; i++) {
        double value = (double)series_values(series)[i];
        sum += value;
        min = fmin(min, value);
        max = fmax(max, value);
    }
    double mean = sum / count;
    for (guint i = 0; i < count; i++)
        squares += pow((double)series_values(series)[i] - mean, 2);
    return (Moments){mean, min, max, count > 1 ? sqrt(squares / (count - 1)) : NAN};
}
