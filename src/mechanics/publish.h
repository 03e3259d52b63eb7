/* publish.h - what a model says beside its equations: points, energies, reactions and outputs. */
#ifndef SKID_MECHANICS_PUBLISH_H
#define SKID_MECHANICS_PUBLISH_H

#include "mechanics/reduction.h"

/* The model has its system's variables and rates.  solution is that of the dynamics, and NULL for
 * equations given outright. */
skid_status skid_publish(skid_model *model, skid_reduction *r, const skid_expr solution[]);

#endif
