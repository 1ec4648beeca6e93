/* Keeps what runs in a side from changing the user's checkout or any Python installation. */
#pragma once

#include "sides.h"

typedef struct {
    const Sides *sides;
    const Side *side;
} Confinement;

/* `confinement` must outlive the guard. */
Guard guard_for(const Confinement *confinement);
