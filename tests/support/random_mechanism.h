/* random_mechanism.h - seeded mechanisms, as model text and as input for cartesian.h. */
#ifndef SKID_TESTS_RANDOM_MECHANISM_H
#define SKID_TESTS_RANDOM_MECHANISM_H

#include "support/cartesian.h"

/* Every mechanism can move, and stays clear of singular positions until this time. */
#define RANDOM_HORIZON 1.0

/* What a mechanism may hold besides masses, rods, springs, hinges and ideal blades. */
enum {
    RANDOM_LOOPS = 1,   /* links that close loops, and welds */
    RANDOM_ANCHORS = 2, /* fixed points */
    RANDOM_GRAVITY = 4,
    RANDOM_LOSSES = 8,  /* dampers, damped hinges and skidding blades */
    RANDOM_DRIVES = 16, /* torques, follower forces and moving anchors */
    RANDOM_EVERYTHING = 31
};

typedef struct {
    cartesian_mechanism mechanism;
    cartesian_state end; /* at RANDOM_HORIZON */
    const char *text;    /* its points are A, B, C, ... in order; lasts until the test ends */
} random_model;

/* Each calls test_seed(seed).  A mechanism has 2 to most_masses masses, which is at most 8. */
random_model random_dumbbell(int seed);
random_model random_mechanism(int seed, int most_masses, unsigned features);

#endif
