/* scales.h - what an expansion means: the time scales that are present, the true small parameter
 * and its range.  Formulas are in the parameters and the variables. */
#ifndef SKID_PERTURB_SCALES_H
#define SKID_PERTURB_SCALES_H

#include "algebra/system.h"

typedef struct {
    int order;      /* the rate goes as eps^order */
    skid_expr time; /* one over the rate, to leading order */
    double value;   /* its size at the start; NaN or infinite if it has none there */
    bool oscillates;
} skid_time_scale;

typedef struct {
    int count;
    skid_time_scale *scales; /* the shortest first */

    skid_expr small_parameter; /* free of units, such as eps omega */
    double value;              /* its size at the start, or NaN */

    /* The size at which a fast rate meets a slow one, so that the slow manifold ends: a constant
     * formula, or SKID_NONE if none was found. */
    skid_expr limit;
    bool outside; /* whether the values in use are past it */
} skid_scales;

#endif
