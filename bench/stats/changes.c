#include "changes.h"

#include "interval.h"

#include <math.h>

/* The spread between jobs: at the least, while few points tell it and after that. */
constexpr double ASSUMED_SPREAD = 0.01;
constexpr double LEAST_SPREAD = 0.003;
/* In standard deviations. */
constexpr double SPIKE = 2.5;
constexpr double AMBIGUOUS = 2;
constexpr double LEAST_STEP = 0.01;
constexpr double LEAST_CREEP = 0.02;

enum {
    POINTS_TO_GUESS_SPREAD = 5,
    POINTS_TO_KNOW_SPREAD = 10,
    SHORTEST_SLOPE = 5,
    /* This keeps the time linear. A longer piece is cut, and the cut is no change. */
    LONGEST_PIECE = 400,
    MOST_AMBIGUOUS = 3,
};

typedef struct {
    gsize position;
    double value, weight;
} Point;

/* Weighted sums over a piece, with x counted back from its last point. */
typedef struct {
    double w, x, y, xx, xy, yy;
} Sums;

typedef struct {
    gsize first, last; /* among the points */
    gboolean slopes;
    Sums sums;
} Piece;

/* From the differences of neighbours, which a few steps and any steady slope leave as they are. */
static double spread_of(const GArray *points)
{
    gsize count = points->len - 1;
    g_autofree double *gaps = g_new(double, count);
    for (gsize i = 0; i < count; i++)
        gaps[i] = g_array_index(points, Point, i + 1).value - g_array_index(points, Point, i).value;
    double usual = select_rank(gaps, count, count / 2);
    double spread = robust_deviation(gaps, count, usual) / G_SQRT2;
    double least = points->len < POINTS_TO_KNOW_SPREAD ? ASSUMED_SPREAD : LEAST_SPREAD;
    /* An estimate from few points is often too low. */
    return MAX(spread * (1 + 4 / sqrt((double)count) + 40 / pow((double)count, 2)), least);
}

/* The nearest value that lies between those of its neighbours. */
static double between_neighbours(const Point *point)
{
    double left = point[-1].value, right = point[1].value;
    return CLAMP(point->value, MIN(left, right), MAX(left, right));
}

/* None, if they are too few to tell a step from the spread. Otherwise without those that have no
 * interval. One that lies far beyond both of its neighbours is moved to the nearer, and is then as
 * uncertain as the move was long. */
static GArray *usable_points(const double *values, const double *errors, gsize count)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Point));
    for (gsize i = 0; i < count; i++)
        if (isfinite(values[i]) && isfinite(errors[i]))
            g_array_append_vals(known, &(Point){.position = i, .value = values[i]}, 1);
    if (known->len < POINTS_TO_GUESS_SPREAD)
        return g_array_new(FALSE, FALSE, sizeof(Point));
    GArray *points = g_array_copy(known);
    double spread = spread_of(known);
    for (guint i = 0; i < known->len; i++) {
        Point *point = &g_array_index(points, Point, i);
        gboolean is_end = !i || i + 1 == known->len;
        double moved = is_end ? point->value : between_neighbours(&g_array_index(known, Point, i));
        double deviation = MAX(spread, errors[point->position]);
        if (fabs(point->value - moved) > SPIKE * spread) {
            deviation = MAX(deviation, fabs(point->value - moved));
            point->value = moved;
        }
        point->weight = 1 / (deviation * deviation);
    }
    return points;
}

static void add(Sums *sums, double x, const Point *point)
{
    double w = point->weight, y = point->value;
    *sums = (Sums){sums->w + w,          sums->x + w * x,      sums->y + w * y,
                   sums->xx + w * x * x, sums->xy + w * x * y, sums->yy + w * y * y};
}

static double spread_of_x(Sums sums)
{
    return sums.xx - sums.x * sums.x / sums.w;
}

static double slope_of(Sums sums)
{
    return (sums.xy - sums.x * sums.y / sums.w) / spread_of_x(sums);
}

/* By how much a sloping line fits better than a flat one. */
static double gain_of_slope(Sums sums)
{
    return slope_of(sums) * slope_of(sums) * spread_of_x(sums);
}

/* For each count of points, the last piece of their best partition. Each piece costs `penalty`, and
 * so does each slope. Free it. */
static Piece *best_last_pieces(const GArray *points, double penalty)
{
    Piece *pieces = g_new0(Piece, points->len + 1);
    g_autofree double *costs = g_new0(double, points->len + 1);
    for (gsize end = 1; end <= points->len; end++) {
        Sums sums = {};
        costs[end] = INFINITY;
        for (gsize length = 1; length <= MIN(end, LONGEST_PIECE); length++) {
            add(&sums, 1 - (double)length, &g_array_index(points, Point, end - length));
            double cost = costs[end - length] + penalty + sums.yy - sums.y * sums.y / sums.w;
            double gain = length >= SHORTEST_SLOPE ? MAX(gain_of_slope(sums) - penalty, 0) : 0;
            if (cost - gain < costs[end]) {
                costs[end] = cost - gain;
                pieces[end] = (Piece){end - length, end - 1, gain > 0, sums};
            }
        }
    }
    return pieces;
}

typedef struct {
    double level, variance;
} Fit;

static Fit fit_at(const Piece *piece, gsize point)
{
    Sums sums = piece->sums;
    Fit fit = {sums.y / sums.w, 1 / sums.w};
    double x = (double)point - (double)piece->last - sums.x / sums.w;
    if (piece->slopes)
        fit = (Fit){fit.level + slope_of(sums) * x, fit.variance + x * x / spread_of_x(sums)};
    return fit;
}

static gboolean could_be_at(const GArray *points, gsize index, double level)
{
    const Point *point = &g_array_index(points, Point, index);
    return fabs(point->value - level) * sqrt(point->weight) < AMBIGUOUS;
}

static gsize position_of(const GArray *points, gsize index)
{
    return g_array_index(points, Point, index).position;
}

static void add_step(GArray *changes, const GArray *points, const Piece *old, const Piece *new,
                     double penalty)
{
    Fit from = fit_at(old, old->last), to = fit_at(new, new->first);
    double size = to.level - from.level;
    /* Where a slope begins or ends, the next point is one rise further. */
    double rise = MAX(old->slopes ? fabs(slope_of(old->sums)) : 0,
                      new->slopes ? fabs(slope_of(new->sums)) : 0);
    if (fabs(size) < LEAST_STEP ||
        fabs(size) - rise < sqrt(penalty * (from.variance + to.variance)))
        return;
    gsize before = old->last, after = new->first;
    while (before > old->first && old->last - before < MOST_AMBIGUOUS &&
           could_be_at(points, before, to.level))
        before--;
    while (after < new->last && after - new->first < MOST_AMBIGUOUS &&
           could_be_at(points, after, from.level))
        after++;
    g_array_prepend_vals(
        changes, &(Change){position_of(points, before), position_of(points, after), size}, 1);
}

static void add_slope(GArray *changes, const GArray *points, const Piece *piece)
{
    double size = fit_at(piece, piece->last).level - fit_at(piece, piece->first).level;
    Change change = {position_of(points, piece->first), position_of(points, piece->last), size,
                     TRUE};
    if (fabs(size) >= LEAST_CREEP)
        g_array_prepend_val(changes, change);
}

GArray *changes_find(const double *values, const double *errors, gsize count, double alpha)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_autoptr(GArray) points = usable_points(values, errors, count);
    /* By Bonferroni's bound, over all places that a change could have. */
    double penalty = 2 * log(points->len / alpha);
    g_autofree Piece *pieces = best_last_pieces(points, penalty);
    for (gsize end = points->len; end; end = pieces[end].first) {
        const Piece *piece = &pieces[end];
        if (piece->slopes)
            add_slope(changes, points, piece);
        if (piece->first)
            add_step(changes, points, &pieces[piece->first], piece, penalty);
    }
    return changes;
}
