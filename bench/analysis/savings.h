/* What each piece of advice saves. A Saving points into its result. */
#pragma once

#include "../result/result.h"
#include "../stats/interval.h"

/* Of a start: a change that saves less is not worth making. */
constexpr double LEAST_SAVING = 0.01;

typedef struct {
    const Advice *advice;
    Estimate ratio; /* after over before; its count is 0 without samples */
    Estimate ns;
} Saving;

/* Of two arms with paired samples. `advice` is left nullptr. */
Saving saving_between(const Arm *before, const Arm *after);
/* Whether it is certain, and large enough. */
gboolean saving_pays(Saving saving);
/* By standing, and then the largest first. Unref it. */
GPtrArray *savings_rank(const Result *result);

/* Stopping rules, for a result of two arms. */

/* For the stand-ins of shared rounds: whether the change pays is known. */
gboolean saving_is_decided(const Result *result, const char *scenario);
/* For ordinary rounds: so is its size. */
gboolean saving_is_sized(const Result *result, const char *scenario);
/* For the rounds that the promise about a whole patch rests on. */
gboolean saving_is_precise(const Result *result, const char *scenario);
