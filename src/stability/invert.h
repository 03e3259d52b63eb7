/* invert.h - a formula for a root that is known as a number. */
#ifndef SKID_STABILITY_INVERT_H
#define SKID_STABILITY_INVERT_H

#include "algebra/graph.h"

/* Constant formulas for symbols. */
typedef struct {
    int count;
    skid_expr *symbols, *values;
} skid_values;

/* A copy in which the symbol has that value; SKID_NONE takes its value away. */
skid_values skid_values_with(skid_graph *graph, skid_values values, skid_expr symbol,
                             skid_expr value);
skid_expr skid_values_apply(skid_graph *graph, skid_values values, skid_expr e);

/* An x that makes the equation zero whatever its other symbols are, and that lies in the ball near
 * at the given values.  It is found where a factor is linear in x or, unless linear_only, quadratic
 * in x, x^2, cos(x) or sin(x), or of the form a cos(x) + b sin(x).  Otherwise SKID_NONE. */
skid_expr skid_invert(skid_graph *graph, skid_expr equation, skid_expr x, const arb_t near,
                      skid_values values, bool linear_only);

/* The fraction with the least denominator between the balls low < high, and clear of both. */
skid_expr skid_simplest_between(skid_graph *graph, const arb_t low, const arb_t high);

/* A short fraction, or such a multiple of pi, that lies in a narrow ball; or SKID_NONE. */
skid_expr skid_recognise(skid_graph *graph, const arb_t ball);

#endif
