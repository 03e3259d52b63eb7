/* model.h - a model after reduction: its system, and the mechanics that analyses ask about.
 * Formulas are in the system's variables and parameters.  The graph's arena owns everything. */
#ifndef SKID_MECHANICS_MODEL_H
#define SKID_MECHANICS_MODEL_H

#include "algebra/complex.h"
#include "algebra/system.h"

typedef struct {
    const char *name;
    skid_complex position;
    skid_expr mass; /* SKID_ZERO for a point */
} skid_point;

typedef enum {
    SKID_LINK_ROD,
    SKID_LINK_TELESCOPING,
    SKID_LINK_SPRING,
    SKID_LINK_DAMPER
} skid_link_kind;

typedef struct {
    skid_link_kind kind;
    int from, to; /* among the points */
} skid_link;

/* One real relation that a blade, a rod that closes a loop, a hinge or a constraint imposes. */
typedef struct {
    const char *name; /* of its reaction's column */
    skid_span span;
    skid_expr slip; /* the velocity that it forbids; zero, when simplified, if it removed a speed */
    skid_expr friction;     /* SKID_NONE if it is ideal */
    skid_expr reaction;     /* the force along the slip */
    int point;              /* a blade's, or -1 */
    skid_complex direction; /* the unit vector along a blade */
} skid_constraint;

typedef struct {
    skid_system *system;

    /* SKID_NONE for equations given outright.  Rayleigh's function includes the frictions. */
    skid_expr kinetic, potential, rayleigh;
    bool driven; /* whether anything but those can change the energy: a force, a torque, a drive */

    int point_count, link_count, constraint_count;
    skid_point *points;
    skid_link *links;
    skid_constraint *constraints;

    /* Equations given outright, as LHS - RHS, each with the symbol of a highest derivative. */
    int ode_count;
    skid_expr *ode_residuals, *ode_highest;

    /* For each reduced variable its steady value, or a guess at it where steady_is_guess. */
    skid_expr *steady;
    bool *steady_is_guess;

    /* For each parameter of the system: its default as written, in earlier parameters (SKID_NONE
     * if it has none), and whether it is an input. */
    skid_expr *defaults;
    bool *is_input;

    /* small eps = m/c: eps, m/c, c and m/eps.  For "small eps" the last three are all eps; without
     * a small parameter all are SKID_NONE. */
    skid_expr small, small_definition, replaced, replacement;
} skid_model;

#endif
