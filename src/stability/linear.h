/* linear.h - the reduced equations linearised at a steady state. */
#ifndef SKID_STABILITY_LINEAR_H
#define SKID_STABILITY_LINEAR_H

#include "stability/polynomial.h"
#include "stability/steady.h"

/* z' = matrix z for the small changes z of the free variables.  Where there are invariants, those
 * are fewer than the reduced variables, whose changes are then basis z. */
typedef struct {
    int size;
    int *free; /* among the reduced variables, in their order */
    skid_expr *matrix, *basis;
    int neutral;                /* zero roots that a family of steady states accounts for */
    skid_polynomial polynomial; /* det(s I - matrix)/s^neutral */
} skid_linear;

/* At a settled point.  SKID_CANNOT where the result depends on time, the equations have no
 * derivative, or a formula with parameters is past the budget. */
skid_status skid_linearise(skid_linear *linear, const skid_steady *steady, skid_diag *diag);

/* Simplifies formulas that share their parts; false, with no change, past the budget. */
bool skid_simplify_together(skid_expr formulas[], skid_graph *graph, int count);

#endif
