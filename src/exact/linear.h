/* linear.h - linear equations with constant coefficients, forced by exponential polynomials. */
#ifndef SKID_EXACT_LINEAR_H
#define SKID_EXACT_LINEAR_H

#include "exact/exppoly.h"

/* det(s I - matrix), in falling powers of s. */
skid_expr skid_linear_polynomial(skid_graph *graph, const skid_expr matrix[], int size,
                                 skid_expr s);

/* The size eigenvalues of a real matrix, each as often as it occurs, in square roots and in the
 * regime's case.  False if they cannot be written so, or the regime is degenerate. */
bool skid_linear_eigenvalues(skid_complex eigenvalues[], skid_regime *regime,
                             const skid_expr matrix[], int size);

/* Solves y' = matrix y + forcing with y(0) = starts.  forcing may be NULL.  False if the ring has
 * failed. */
bool skid_linear_solve(skid_exppoly y[], skid_exppoly_ring *ring, const skid_expr matrix[],
                       const skid_complex eigenvalues[], const skid_exppoly forcing[],
                       const skid_expr starts[], int size);

#endif
