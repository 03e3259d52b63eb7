/* forces.h - the linearisation as M q'' + G q' + C q = 0, and the kinds of force in it. */
#ifndef SKID_STABILITY_FORCES_H
#define SKID_STABILITY_FORCES_H

#include "stability/linear.h"

typedef struct {
    int size; /* 0 where the linearisation has no such form */
    skid_expr *coordinates, *mass, *damping, *stiffness;
} skid_matrices;

/* Equations given outright have the form if all are of second order.  A Lagrangian system has it
 * if the free speeds are as many as the free coordinates and fix their rates; M is then the matrix
 * of the kinetic energy. */
skid_matrices skid_matrices_find(const skid_steady *steady, const skid_linear *linear);

/* The determinant of the kinetic energy's matrix in the free speeds, which is positive; SKID_ONE
 * if there is none, or it is large. */
skid_expr skid_inertia_determinant(const skid_steady *steady, const skid_linear *linear);

/* How many eigenvalues of a symmetric matrix have each sign. */
typedef struct {
    bool known;
    int negative, zero, positive;
} skid_signature;

typedef struct {
    bool mass_is_definite; /* symmetric and positive: without that the rest means little */
    bool damped, gyroscopic, potential, circulatory; /* the four parts that may not be zero */
    skid_signature damping, stiffness;               /* of the symmetric parts of G and C */
} skid_forces;

/* Signs are those proved for all values of the parameters that are left. */
skid_forces skid_forces_classify(skid_graph *graph, const skid_matrices *matrices);

/* What the theorems of Lagrange, Kelvin, Tait and Chetaev say. */
typedef enum {
    SKID_THEOREM_NONE,        /* their premises fail, or are not proved */
    SKID_THEOREM_CIRCULATORY, /* they do not apply, because of such forces */
    SKID_THEOREM_ASYMPTOTIC,  /* a minimum with complete dissipation: stable */
    SKID_THEOREM_MINIMUM,     /* a minimum: no root to the right */
    SKID_THEOREM_THRESHOLD,   /* C is singular, with no negative eigenvalue */
    SKID_THEOREM_COUNTED,     /* as many roots to the right as C has negative eigenvalues */
    SKID_THEOREM_ODD,         /* an odd number of those: unstable whatever G is */
    SKID_THEOREM_GYROSCOPIC   /* only gyroscopic forces can stabilise, and only without damping */
} skid_theorem;

skid_theorem skid_forces_theorem(const skid_forces *forces);

#endif
