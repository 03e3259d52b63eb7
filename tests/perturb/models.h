/* models.h - fast-slow models that the suites of this folder share. */
#ifndef SKID_TESTS_PERTURB_MODELS_H
#define SKID_TESTS_PERTURB_MODELS_H

#include "support/support.h"

#define TRAIN                                                                                      \
    "param m = 1, c = 50\nsmall eps = m/c\nmass A = m, B = m, C = m\n"                             \
    "rod A B length 1\nrod B C length 1\n"                                                         \
    "knife B along A B friction c\nknife C along B C friction 2*c\n"                               \
    "start phi_2 = 1/2, alpha = 1, beta = 1/2, omega = 1/3, phi_2' = -1/2\n"

#define SPRUNG                                                                                     \
    "param m = 1, c = 50, k = 2\nsmall eps = m/c\nmass A = m, B = 2*m\n"                           \
    "spring A B stiffness k rest 1\nknife B along A B friction c\n"                                \
    "start A = 6/5, B = 0, A' = 1/2 + i, B' = 1/4 - i/2\n"

/* Its spin decays at (1 + g)/eps and its slip at 1/eps. */
#define DAMPED_SPEAR                                                                               \
    "param m = 1, c = 5, g = 0\nsmall eps = m/c\nmass A = m, B = m\nrod A B length 2\n"            \
    "knife A along A B friction c\nknife B along A B friction c\n"                                 \
    "dissipation g*c*omega^2\nstart alpha = -3/5, beta = 2/5, omega = 3/2\n"

#define CUBIC                                                                                      \
    "param eps = 1/50\nsmall eps\nstate x, y\node x' = -y\node eps*y' = x - y - y^3\n"             \
    "start x = 1, y = -1\n"

/* A skate whose chart in x' or y' alone fails at some heading. */
#define SKATE                                                                                      \
    "param c = 50\nsmall eps = 1/c\ncoord x, y, phi\n"                                             \
    "kinetic (x'^2 + y'^2 + phi'^2)/2\npotential -x\n"                                             \
    "constraint cos(phi)*y' = sin(phi)*x' friction c\nstart x' = 1, y' = 1/2, phi' = 4\n"

static inline const char *shipped(const char *name)
{
    return test_read(test_source_path(test_format("models/%s.skid", name)));
}

#endif
