/* reference.h - the dumbbells of tests/data/reference.json, whose motions are known to 34 digits.
 * What is returned lasts until the test ends. */
#ifndef SKID_TESTS_REFERENCE_H
#define SKID_TESTS_REFERENCE_H

enum { REFERENCE_CASES = 23, REFERENCE_CLOSED_FORMS = 18 /* the first so many */ };

/* The quantities of a sample.  The turn is theta less its start, which is -3 pi/4. */
enum {
    REFERENCE_ALPHA,
    REFERENCE_BETA,
    REFERENCE_OMEGA,
    REFERENCE_TURN,
    REFERENCE_X,
    REFERENCE_Y,
    REFERENCE_QUANTITIES
};

#define REFERENCE_THETA_0 (-2.35619449019234492884698253745962716)

/* "alpha", "beta", "omega", "turn", "x", "y" */
extern const char *const reference_quantities[REFERENCE_QUANTITIES];

typedef struct {
    const char *t; /* a fraction, or "inf" */
    double time;
    const char *digits[REFERENCE_QUANTITIES]; /* NULL where no limit is recorded */
    double values[REFERENCE_QUANTITIES];
} reference_sample;

typedef struct {
    const char *kind;  /* ideal_cart, skidding_cart, skidding_spear, ideal_ or skidding_chaplygin */
    const char *name;  /* kind/case, for messages */
    const char *text;  /* the model, with the parameters m, rho and, if it skids, c */
    const char *eps;   /* a fraction; NULL if the blades are ideal */
    const char *times; /* of the samples, with commas, as --at takes them */
    int sample_count;
    reference_sample *samples;
    const reference_sample *limit; /* as t grows without bound; or NULL */
} reference_case;

/* An ideal model has no variable for a speed that its blades remove: alpha of the cart sleigh,
 * which is 0, and beta of the Chaplygin sleigh, which equals omega. */
reference_case reference_load(int index);

#endif
