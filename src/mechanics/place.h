/* place.h - a configuration, with values for the parameters, at which formulas are told from zero.
 */
#ifndef SKID_MECHANICS_PLACE_H
#define SKID_MECHANICS_PLACE_H

#include "mechanics/model.h"

/* The coordinates come first, then time, the coordinates' rates and the parameters. */
typedef struct {
    skid_graph *graph;
    int count;
    skid_expr *symbols, *values; /* constant formulas */
    arb_ptr balls;
} skid_place;

/* The start, at t = 0.  NULL if there is none, or a parameter has no value. */
skid_place *skid_place_start(skid_arena *arena, const skid_configuration *configuration);

/* A random place where the position constraints hold and the forms have values: near the start, if
 * there is one.  NULL if none is found. */
skid_place *skid_place_general(skid_arena *arena, const skid_configuration *configuration);

typedef enum { SKID_PLACE_ZERO, SKID_PLACE_NONZERO, SKID_PLACE_POLE } skid_place_value;

/* SKID_PLACE_NONZERO is proved; SKID_PLACE_ZERO holds to 60 digits. */
void skid_place_test(skid_place_value results[], const skid_place *place,
                     const skid_expr formulas[], int count);

#endif
